package io.github.ytbeam.dynamic.ledger;

import com.google.common.collect.ImmutableSet;
import io.github.ytbeam.batch.AggregateColumns;
import io.github.ytbeam.batch.AttemptResult;
import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.Block;
import io.github.ytbeam.batch.BlockBuilder;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.batch.ChangeMerger;
import io.github.ytbeam.batch.ColumnFilter;
import io.github.ytbeam.batch.ColumnRoles;
import io.github.ytbeam.batch.RowEncoder;
import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.protocol.error.ErrorClass;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.rows.FieldRules;
import io.github.ytbeam.sorted.model.YtMutation;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.joda.time.Instant;

/** A table of counters, and rows that each add 1 to one of them. */
public final class Counters {
  public static final String PATH = "//tmp/counters";
  public static final String SCHEMA =
      "[{name=id;type=int64;sort_order=ascending};{name=n;type=int64;aggregate=sum};"
          + "{name=note;type=string}]";
  private static final RowEncoder ENCODER =
      new RowEncoder(
          PATH,
          TableSchema.parse(YsonParser.parse(SCHEMA)),
          new ColumnRoles(
              ColumnFilter.ALL,
              new AggregateColumns(ImmutableSet.of("n")),
              List.of(),
              FieldRules.STRICT));

  private Counters() {}

  public static Block block(List<Long> ids) {
    return block(ids, "");
  }

  public static Block block(List<Long> ids, String note) {
    BlockBuilder block = new BlockBuilder(TableRef.ONLY);
    for (long id : ids) {
      Map<String, Object> fields = new HashMap<>(Map.of("id", id, "n", 1));
      if (!note.isEmpty()) {
        fields.put("note", note);
      }
      try {
        block.add(ENCODER.encode(YtMutation.update(fields)), "");
      } catch (BadRowException e) {
        throw new AssertionError(e);
      }
    }
    return block.build();
  }

  public static SealedBatch seal(Progress progress, Block block, long nowMillis) {
    return new SealedBatch(
        progress.identify(block.unpack(), nowMillis), Instant.EPOCH, List.of(block));
  }

  static long idOf(Change change) {
    return change.valueOf("id").asLong();
  }

  /** Writes as the sink does, without its cache and metrics. */
  static class Table implements BatchTarget {
    int filtered;

    /** Returns the path to which the next rows go. */
    String path() throws IOException, InterruptedException {
      return PATH;
    }

    @Override
    public void checkTables(List<Change> rows) throws IOException, InterruptedException {
      path();
    }

    @Override
    public AttemptResult commit(
        TabletTransaction transaction,
        List<Change> rows,
        Function<Set<Integer>, Modification> record)
        throws IOException, InterruptedException {
      String path = path();
      try {
        transaction.modify(record.apply(Set.of()));
        transaction.commit(ChangeMerger.merge(path, rows));
        return AttemptResult.committed(Set.of());
      } catch (YtException e) {
        if (e.error().errorClass() == ErrorClass.BAD_ROW) {
          return AttemptResult.refused(e.error());
        }
        throw e;
      }
    }

    @Override
    public boolean isRateLimited() {
      return false;
    }

    @Override
    public void awaitTurn(int shard, int shardCount, List<Change> rows) {}

    @Override
    public void checkMayReject(Change row, YtError refusal) {}

    @Override
    public void filtered() {
      filtered++;
    }
  }
}
