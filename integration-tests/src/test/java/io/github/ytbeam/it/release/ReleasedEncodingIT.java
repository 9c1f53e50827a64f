package io.github.ytbeam.it.release;

import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.oneOf;
import static org.junit.Assert.assertEquals;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Multiset;
import io.github.ytbeam.batch.AggregateColumns;
import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.Block;
import io.github.ytbeam.batch.BlockBuilder;
import io.github.ytbeam.batch.BlockCoder;
import io.github.ytbeam.batch.ChangeMerger;
import io.github.ytbeam.batch.ColumnFilter;
import io.github.ytbeam.batch.ColumnRoles;
import io.github.ytbeam.batch.RowEncoder;
import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.dynamic.ledger.Progress;
import io.github.ytbeam.dynamic.ledger.SortedBatches;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.MapShape;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.rows.FieldRules;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.lang.reflect.Method;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.util.CoderUtils;
import org.junit.ClassRule;
import org.junit.Test;

/**
 * Random changes of every type give the blocks, requests and digests that the release's code gives.
 */
public class ReleasedEncodingIT {
  @ClassRule public static final Release RELEASE = new Release();

  private static final int SEEDS = 1500;

  @Test
  public void blocksRequestsAndDigestsMeanTheSame() throws Exception {
    try (URLClassLoader release = RELEASE.classLoader()) {
      Method encode =
          release
              .loadClass("ReleasedEncoding")
              .getMethod("encode", String.class, String.class, List.class, List.class);
      for (int seed = 0; seed < SEEDS; seed++) {
        try {
          compare(new Random(seed), encode);
        } catch (Exception | AssertionError e) {
          throw new AssertionError("Seed " + seed + ": " + e, e);
        }
      }
    }
  }

  private static void compare(Random random, Method encodeAsReleased) throws Exception {
    RandomColumns types = new RandomColumns(random);
    List<RandomColumns.Type> keys =
        Stream.generate(types::key).limit(1 + random.nextInt(2)).toList();
    List<RandomColumns.Type> values =
        Stream.generate(() -> types.optional(types.any(3))).limit(random.nextInt(6)).toList();
    String schema =
        "["
            + columns("k", keys, ";sort_order=ascending")
            + columns("é", values, "")
            + "{name=n;type=int64;aggregate=sum}]";
    List<String> deltas = random.nextInt(3) == 0 ? List.of("n") : List.of();
    String table = random.nextBoolean() ? "" : "//t";
    List<Map.Entry<String, Map<String, Object>>> changes = changes(random, keys, values);

    List<?> released = (List<?>) encodeAsReleased.invoke(null, table, schema, deltas, changes);
    Block ours = CoderUtils.clone(new BlockCoder(), encode(table, schema, deltas, changes));
    Block restored = CoderUtils.decodeFromByteArray(new BlockCoder(), (byte[]) released.get(0));

    assertEquals(restored.unpack(), ours.unpack());
    assertEquals(restored.bytes(), ours.bytes());

    for (Block block : List.of(ours, restored, repack(ours))) {
      assertEquals(HashMultiset.create((List<?>) released.get(1)), requestRows(block));
      assertEquals(released.get(2), Progress.START.identify(block.unpack(), 0).digest());
      try (SortedBatches sorted = new SortedBatches()) {
        sorted.sort(List.of(block));
        SortedBatches.Batch batch = sorted.next();
        assertEquals(released.get(3), Progress.START.identify(batch, 0).digest());
        assertEquals(released.get(3), Progress.START.identify(batch.changes(), 0).digest());
      }
    }
  }

  private static String columns(String prefix, List<RandomColumns.Type> types, String more) {
    return IntStream.range(0, types.size())
        .mapToObj(
            i -> "{name=\"%s%d\";type_v3=%s%s};".formatted(prefix, i, types.get(i).yson(), more))
        .collect(joining());
  }

  /** Returns changes of all modes, some of which repeat the key of the one before. */
  private static List<Map.Entry<String, Map<String, Object>>> changes(
      Random random, List<RandomColumns.Type> keys, List<RandomColumns.Type> values) {
    List<Map.Entry<String, Map<String, Object>>> changes = new ArrayList<>();
    Map<String, Object> key = new HashMap<>();
    for (int left = 1 + random.nextInt(12); left > 0; left--) {
      if (key.isEmpty() || random.nextInt(4) > 0) {
        IntStream.range(0, keys.size()).forEach(i -> key.put("k" + i, keys.get(i).values().get()));
      }
      Map<String, Object> fields = new HashMap<>(key);
      IntStream.range(0, values.size())
          .filter(i -> random.nextInt(4) > 0)
          .forEach(i -> fields.put("é" + i, values.get(i).values().get()));
      if (fields.size() == key.size() || random.nextBoolean()) {
        fields.put("n", random.nextLong());
      }
      changes.add(
          Map.entry(
              List.of("UPDATE", "UPDATE", "OVERWRITE", "DELETE").get(random.nextInt(4)), fields));
    }
    return changes;
  }

  private static Block encode(
      String table,
      String schema,
      List<String> deltas,
      List<Map.Entry<String, Map<String, Object>>> changes)
      throws BadRowException {
    ColumnRoles roles =
        new ColumnRoles(
            ColumnFilter.ALL,
            new AggregateColumns(ImmutableSet.copyOf(deltas)),
            List.of(),
            FieldRules.STRICT);
    RowEncoder encoder = new RowEncoder("//t", TableSchema.parse(YsonParser.parse(schema)), roles);
    BlockBuilder block = new BlockBuilder(TableRef.fromStored(table));
    for (Map.Entry<String, Map<String, Object>> change : changes) {
      YtMutation mutation =
          switch (YtWriteMode.valueOf(change.getKey())) {
            case UPDATE -> YtMutation.update(change.getValue());
            case OVERWRITE -> YtMutation.overwrite(change.getValue());
            case DELETE -> YtMutation.delete(change.getValue());
          };
      // The mode serves as the id of a window, so that a block has several.
      block.add(encoder.encode(mutation), change.getKey());
    }
    return block.build();
  }

  private static Block repack(Block block) {
    BlockBuilder copy = new BlockBuilder(block.table());
    block.unpack().forEach(change -> copy.add(change, change.window()));
    return copy.build();
  }

  /** Also checks the size that is declared for a row that goes to the socket unparsed. */
  private static Multiset<String> requestRows(Block block) {
    Multiset<String> rows = HashMultiset.create();
    for (Modification request : ChangeMerger.merge("//t", block.unpack())) {
      for (Yson row : request.rows()) {
        byte[] bytes = YsonBinary.write(row);
        assertThat(MapShape.packedBytes(row), oneOf(-1, bytes.length));
        rows.add(request.kind() + HexFormat.of().formatHex(bytes));
      }
    }
    return rows;
  }
}
