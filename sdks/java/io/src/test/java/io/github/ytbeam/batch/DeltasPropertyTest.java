package io.github.ytbeam.batch;

import static org.junit.Assert.assertEquals;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import io.github.ytbeam.Clusters;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.rows.FieldRules;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.After;
import org.junit.Test;

/** A merged batch must do on a server what its changes do there one by one. */
public class DeltasPropertyTest {
  private static final String COLUMNS =
      """
      [{name=id;type=int64;sort_order=ascending};
       {name=total;type=int64;aggregate=sum%s};{name=bytes;type=uint64;aggregate=sum};
       {name=low;type=double;aggregate=min};{name=high;type=string;aggregate=max};
       {name=origin;type=string;aggregate=first};{name=gauge;type=int64;aggregate=sum};
       {name=label;type=string%s};{name=note;type=string}]
      """;
  private static final List<String> FOLDED = List.of("total", "bytes", "low", "high", "origin");

  private final YtEmulator emulator = YtEmulator.start();
  private final Lease<YtClient> client =
      new Clusters(YtConnection.to(emulator.address())).resolve(null).client();

  @After
  public void stop() {
    client.close();
    emulator.close();
  }

  @Test
  public void foldedAndReplacedColumnsMixWithDeletesAndOverwrites() throws Exception {
    check(COLUMNS.formatted("", ""), FOLDED, Set.of());
  }

  @Test
  public void aRequiredPlainColumnIsInEveryRequest() throws Exception {
    check(COLUMNS.formatted("", ";required=%true"), FOLDED, Set.of("label"));
  }

  @Test
  public void aRequiredColumnOfDeltasIsNeverReplaced() throws Exception {
    List<String> all = Stream.concat(FOLDED.stream(), Stream.of("gauge")).toList();
    check(COLUMNS.formatted(";required=%true", ""), all, Set.of("total"));
  }

  @Test
  public void deltasAreCombinedOnlyWhereTheFunctionAllows() throws Exception {
    String schema =
        "[{name=id;type=int64;sort_order=ascending};{name=n;type=int64;aggregate=sum};"
            + "{name=patch;type=string;aggregate=xdelta}]";
    List<YtMutation> mutations =
        List.of(
            YtMutation.update(Map.of("id", 1, "n", 2)),
            YtMutation.update(Map.of("id", 1, "n", 3, "patch", "a")),
            YtMutation.update(Map.of("id", 1, "n", 4, "patch", "b")));

    assertEquals(
        List.of(
            new Modification(
                "//t",
                Modification.Kind.AGGREGATE,
                YsonParser.parse("[{id=1;n=5;patch=a};{id=1;n=4;patch=b}]").asList())),
        ChangeMerger.merge("//t", encode(schema, List.of("n", "patch"), mutations)));
  }

  private void check(String schema, List<String> folded, Set<String> required) throws Exception {
    emulator.createTable("//merged", schema);
    emulator.createTable("//reference", schema);
    for (int seed = 0; seed < 40; seed++) {
      Random random = new Random(seed);
      List<YtMutation> mutations =
          Stream.generate(() -> mutation(random, required)).limit(15).toList();
      client
          .get()
          .commit(
              ChangeMerger.merge("//merged", encode(schema, folded, mutations)), Atomicity.FULL);
      for (YtMutation mutation : mutations) {
        applyAlone(mutation, schema, folded, required);
      }

      assertEquals(
          "Seed " + seed, emulator.readTable("//reference"), emulator.readTable("//merged"));
    }
  }

  /** Reads, modifies and writes, so that nothing but the server's folding is relied on. */
  private void applyAlone(
      YtMutation mutation, String schema, List<String> folded, Set<String> required)
      throws Exception {
    Map<String, Yson> row = encode(schema, List.of(), List.of(mutation)).get(0).row();
    Yson key = Yson.of(Map.of("id", row.get("id")));
    if (mutation.getMode() == YtWriteMode.DELETE) {
      send(Modification.Kind.DELETE, key);
      return;
    }
    Map<String, Yson> next =
        new HashMap<>(
            client.get().lookupRows("//reference", List.of(key)).get(0).orElse(key).asMap());
    if (mutation.getMode() == YtWriteMode.OVERWRITE) {
      next.keySet().retainAll(folded);
    }
    next.putAll(Maps.filterKeys(row, name -> !folded.contains(name)));
    Map<String, Yson> deltas =
        Maps.filterKeys(
            row, name -> folded.contains(name) || required.contains(name) || name.equals("id"));
    if (required.contains("total")) {
      next.putIfAbsent("total", Yson.of(0));
    }
    send(Modification.Kind.OVERWRITE, Yson.of(next));
    if (deltas.size() > 1) {
      send(Modification.Kind.AGGREGATE, Yson.of(deltas));
    }
  }

  private void send(Modification.Kind kind, Yson row) throws Exception {
    client
        .get()
        .commit(List.of(new Modification("//reference", kind, List.of(row))), Atomicity.FULL);
  }

  private static YtMutation mutation(Random random, Set<String> required) {
    Map<String, Object> values =
        ImmutableMap.of(
            "total",
            random.nextBoolean() ? random.nextLong() : random.nextLong(9),
            "bytes",
            random.nextLong(Long.MAX_VALUE),
            "low",
            random.nextDouble(),
            "high",
            List.of("a", "z", "é").get(random.nextInt(3)),
            "origin",
            "o" + random.nextInt(),
            "gauge",
            random.nextLong(100),
            "label",
            "l" + random.nextInt(),
            "note",
            "n" + random.nextInt());
    Map<String, Object> fields = new HashMap<>(Map.of("id", random.nextInt(4)));
    while (fields.size() == 1) {
      values.forEach(
          (name, value) -> {
            if (required.contains(name) || random.nextBoolean()) {
              fields.put(name, required.contains(name) || random.nextInt(5) > 0 ? value : null);
            }
          });
    }
    return switch (random.nextInt(8)) {
      case 0 -> YtMutation.delete(fields);
      case 1 -> YtMutation.overwrite(fields);
      default -> YtMutation.update(fields);
    };
  }

  private static List<Change> encode(String schema, List<String> folded, List<YtMutation> mutations)
      throws BadRowException {
    RowEncoder encoder =
        new RowEncoder(
            "//t",
            TableSchema.parse(YsonParser.parse(schema)),
            new ColumnRoles(
                ColumnFilter.ALL,
                new AggregateColumns(ImmutableSet.copyOf(folded)),
                List.of(),
                FieldRules.STRICT));
    BlockBuilder block = new BlockBuilder(new TableRef("//t"));
    for (YtMutation mutation : mutations) {
      block.add(encoder.encode(mutation), "");
    }
    return block.build().unpack();
  }
}
