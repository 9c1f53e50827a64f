import com.google.common.collect.ImmutableSet;
import io.github.ytbeam.batch.AggregateColumns;
import io.github.ytbeam.batch.Block;
import io.github.ytbeam.batch.BlockCoder;
import io.github.ytbeam.batch.ChangeMerger;
import io.github.ytbeam.batch.ColumnFilter;
import io.github.ytbeam.batch.ColumnRoles;
import io.github.ytbeam.batch.Mode;
import io.github.ytbeam.batch.Mutation;
import io.github.ytbeam.batch.RowEncoder;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.dynamic.ledger.Progress;
import io.github.ytbeam.dynamic.ledger.SortedBatches;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.util.CoderUtils;

/** Calls the release's internal classes, so it compiles only against the release. */
public final class ReleasedEncoding {
  private ReleasedEncoding() {}

  /** Returns the block's bytes, the rows of its requests, and its digests unsorted and sorted. */
  public static List<Object> encode(
      String table,
      String schema,
      List<String> deltas,
      List<Map.Entry<String, Map<String, Object>>> changes)
      throws Exception {
    ColumnRoles roles =
        new ColumnRoles(ColumnFilter.ALL, new AggregateColumns(ImmutableSet.copyOf(deltas)), null);
    RowEncoder encoder = new RowEncoder("//t", TableSchema.parse(YsonParser.parse(schema)), roles);
    Block.Builder builder = new Block.Builder(table, encoder.columns());
    for (Map.Entry<String, Map<String, Object>> change : changes) {
      Mutation mutation = new Mutation(Mode.valueOf(change.getKey()), change.getValue());
      builder.add(encoder.encode(mutation), change.getKey());
    }
    Block block = builder.build();
    List<String> rows = new ArrayList<>();
    for (Modification request : ChangeMerger.merge("//t", block.unpack())) {
      request
          .rows()
          .forEach(
              row -> rows.add(request.kind() + HexFormat.of().formatHex(YsonBinary.write(row))));
    }
    try (SortedBatches sorted = new SortedBatches()) {
      sorted.sort(List.of(block));
      return List.of(
          CoderUtils.encodeToByteArray(new BlockCoder(), block),
          rows,
          Progress.START.stamp(block.unpack(), 0).digest(),
          Progress.START.stamp(sorted.next(), 0).digest());
    }
  }
}
