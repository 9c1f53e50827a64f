package io.github.ytbeam.batch;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.not;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import com.google.common.collect.Lists;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.rate.MemoryBudget;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiConsumer;
import org.apache.beam.sdk.util.CoderUtils;
import org.junit.Test;

/** Random mutations go the whole way from the encoder to requests, under random limits. */
public class BatchingPropertyTest {
  private static final TableSchema SCHEMA =
      TableSchema.parse(
          YsonParser.parse(
              "[{name=id;type=int64;sort_order=ascending};"
                  + "{name=a;type=string};{name=b;type=string};{name=c;type=string}]"));

  @Test
  public void batchesKeepTheLimitsAndHaveTheEffectOfTheirElementsInOrder() throws Exception {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      List<YtMutation> mutations = mutations(random);
      Map<Long, Map<String, Object>> expected = new HashMap<>();
      mutations.forEach(mutation -> apply(expected, mutation.getMode(), mutation.getFields()));

      // A restored job may have other limits than those that its blocks were packed under.
      BatchLimits limits = limits(random);
      Map<Long, Map<String, Object>> table = new HashMap<>();
      int elements = 0;
      for (List<Block> shard : pack(mutations, limits(random)).values()) {
        List<Change> changes = new ArrayList<>();
        for (Block block : shard) {
          changes.addAll(CoderUtils.clone(new BlockCoder(), block).unpack());
        }
        for (List<Change> batch : limits.cut(changes)) {
          List<Modification> requests = ChangeMerger.merge("//t", batch);
          long sent =
              requests.stream().mapToLong(r -> YsonBinary.writeFragment(r.rows()).length).sum();
          assertTrue("Seed " + seed, batch.size() <= limits.maxRows());
          assertTrue("Seed " + seed, sent <= limits.maxBytes() || batch.size() == 1);
          requests.forEach(request -> apply(table, request));
          elements += batch.size();
        }
      }

      assertEquals("Seed " + seed, mutations.size(), elements);
      assertEquals("Seed " + seed, expected, table);
    }
  }

  @Test
  public void blocksWithinTheWeightLimitFitOneTransaction() throws Exception {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      BatchLimits limits = limits(random);
      for (List<Block> shard : pack(mutations(random), limits).values()) {
        List<Change> group = new ArrayList<>();
        long weight = 0;
        for (Block block : shard) {
          long blockWeight = limits.weight(block.rows(), block.bytes());
          if (weight + blockWeight > limits.maxWeight()) {
            group.clear();
            weight = 0;
          }
          weight += blockWeight;
          group.addAll(block.unpack());
          assertEquals("Seed " + seed, 1, limits.cut(group).size());
        }
      }
    }
  }

  @Test
  public void aPackerEmitsEarlyWhenOthersHoldTheMemoryAndReturnsWhatItTook() throws Exception {
    MemoryBudget budget = new MemoryBudget(1 << 20);
    EncodedRow row =
        new RowEncoder("//t", SCHEMA, ColumnRoles.NONE)
            .encode(YtMutation.update(Map.of("id", 1, "a", "x".repeat(10_000))));
    List<Block> emitted = new ArrayList<>();
    try (BlockPacker first = new BlockPacker(new BatchLimits(1000, 5 << 20), budget);
        BlockPacker second = new BlockPacker(new BatchLimits(1000, 5 << 20), budget)) {
      for (int shard = 0; shard < 60; shard++) {
        first.add(TableRef.ONLY, shard, row, "", (key, block) -> emitted.add(block));
      }
      assertEquals(List.of(), emitted);
      for (int shard = 0; shard < 60; shard++) {
        second.add(TableRef.ONLY, shard, row, "", (key, block) -> emitted.add(block));
      }
      assertThat(emitted, not(empty()));
    }
    assertTrue(budget.tryTake(1 << 20));
  }

  @Test
  public void keysThatTheServerHoldsEqualAreMergedThoughTheirBytesDiffer() throws Exception {
    RowEncoder narrow = encoder("{name=x;type=double;sort_order=ascending}");
    RowEncoder wide =
        encoder(
            "{name=x;type=double;sort_order=ascending};{name=y;type=int64;sort_order=ascending}");
    Map<String, Object> later = new HashMap<>(Map.of("x", 0.0, "v", 2));
    later.put("y", null);
    List<Block> blocks = new ArrayList<>();
    BlockPacker packer = new BlockPacker(new BatchLimits(9, 999), new MemoryBudget(1 << 20));
    packer.add(
        TableRef.ONLY,
        0,
        narrow.encode(YtMutation.overwrite(Map.of("x", -0.0, "v", 1))),
        "",
        (key, block) -> blocks.add(block));
    packer.add(
        TableRef.ONLY,
        0,
        wide.encode(YtMutation.delete(later)),
        "",
        (key, block) -> blocks.add(block));
    packer.flush((key, block) -> blocks.add(block));

    assertEquals("Each schema has its own block", 2, blocks.size());
    assertTrue(KeySet.of(blocks.get(0).unpack()).intersects(KeySet.of(blocks.get(1).unpack())));
    assertEquals(
        List.of(Modification.Kind.DELETE),
        Lists.transform(ChangeMerger.merge("//t", Block.unpack(blocks)), Modification::kind));
  }

  private static RowEncoder encoder(String key) {
    return new RowEncoder(
        "//t",
        TableSchema.parse(YsonParser.parse("[" + key + ";{name=v;type=int64}]")),
        ColumnRoles.NONE);
  }

  private static Map<Integer, List<Block>> pack(List<YtMutation> mutations, BatchLimits limits)
      throws BadRowException {
    Map<Integer, List<Block>> shards = new HashMap<>();
    BiConsumer<Integer, Block> out =
        (shard, block) -> shards.computeIfAbsent(shard, any -> new ArrayList<>()).add(block);
    RowEncoder encoder = new RowEncoder("//t", SCHEMA, ColumnRoles.NONE);
    BlockPacker packer = new BlockPacker(limits, new MemoryBudget(1 << 20));
    for (YtMutation mutation : mutations) {
      long id = (Long) mutation.getFields().get("id");
      packer.add(TableRef.ONLY, (int) (id % 3), encoder.encode(mutation), "", out);
      if (id == 0) {
        packer.flush(out);
      }
    }
    packer.flush(out);
    return shards;
  }

  private static BatchLimits limits(Random random) {
    return new BatchLimits(1 + random.nextInt(20), 1 + random.nextInt(1500));
  }

  private static List<YtMutation> mutations(Random random) {
    List<YtMutation> mutations = new ArrayList<>();
    for (int left = random.nextInt(200); left > 0; left--) {
      Map<String, Object> fields = new HashMap<>(Map.of("id", random.nextLong(12)));
      for (int cells = 1 + random.nextInt(3); cells > 0; cells--) {
        fields.put(
            List.of("a", "b", "c").get(random.nextInt(3)),
            random.nextInt(4) == 0 ? null : left + "é".repeat(random.nextInt(40)));
      }
      mutations.add(
          switch (random.nextInt(5)) {
            case 0 -> YtMutation.delete(fields);
            case 1 -> YtMutation.overwrite(fields);
            default -> YtMutation.update(fields);
          });
    }
    return mutations;
  }

  private static void apply(Map<Long, Map<String, Object>> table, Modification request) {
    for (Yson row : request.rows()) {
      Map<String, Object> fields = new HashMap<>();
      row.asMap()
          .forEach(
              (name, value) ->
                  fields.put(
                      name,
                      name.equals("id")
                          ? (Object) value.asLong()
                          : value.isEntity() ? null : value.asString()));
      apply(table, YtWriteMode.valueOf(request.kind().name()), fields);
    }
  }

  private static void apply(
      Map<Long, Map<String, Object>> table, YtWriteMode mode, Map<String, Object> fields) {
    Long id = (Long) fields.get("id");
    if (mode != YtWriteMode.UPDATE) {
      table.remove(id);
    }
    if (mode != YtWriteMode.DELETE) {
      Map<String, Object> row = table.computeIfAbsent(id, any -> new HashMap<>());
      fields.forEach((name, value) -> row.compute(name, (column, old) -> value));
    }
  }
}
