package io.github.ytbeam.dynamic.write.encode;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.github.ytbeam.batch.Block;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.util.List;
import java.util.function.ObjIntConsumer;

/**
 * Blocks that hold the rows of many shards, with each row's shard in the annex as a binary YSON
 * integer. A stream's bundle has only a few rows for each of many shards, and a runner handles one
 * parcel much faster than hundreds of tiny blocks. {@link PackFn} takes parcels apart.
 */
final class Parcels {
  /** The key of a parcel, in place of a shard's number. */
  static final int KEY = -2;

  /** With no more shards than this, a bundle's blocks are large enough as they are. */
  static final int MAX_SHARDS_WITHOUT = 32;

  private final ListMultimap<TableRef, Integer> shards = ArrayListMultimap.create();

  /** Notes the shard of the row that is about to be added to its table's parcel. */
  void expect(TableRef table, int shard) {
    shards.put(table, shard);
  }

  /** Makes a parcel of a block whose rows are the oldest that were expected. */
  Block label(Block rows) {
    List<Integer> ofRows = shards.get(rows.table()).subList(0, rows.rows());
    YsonBinary annex = new YsonBinary();
    ofRows.forEach(annex::int64);
    ofRows.clear();
    return rows.withAnnex(annex.toByteArray());
  }

  /** Passes each of a parcel's rows, in order, with its shard. */
  static void open(Block parcel, ObjIntConsumer<Change> out) {
    YsonParser annex = new YsonParser(parcel.annex());
    parcel.unpack().forEach(change -> out.accept(change, Math.toIntExact(annex.readLong())));
  }
}
