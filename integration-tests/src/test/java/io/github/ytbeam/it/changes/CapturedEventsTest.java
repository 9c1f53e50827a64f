package io.github.ytbeam.it.changes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertEquals;
import static org.junit.Assume.assumeTrue;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.github.ytbeam.changes.RecordJson;
import io.github.ytbeam.changes.YtChangeRecord;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.rows.ExactJson;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.beam.sdk.values.Row;
import org.junit.Test;

/**
 * Events that Debezium has captured from a real PostgreSQL, shuffled and partly repeated over three
 * jobs. They are kept outside the project, in the folder {@code changes} beside {@code
 * -Dyt.vectors}.
 */
public class CapturedEventsTest extends MirrorFixture {
  private static final Path CAPTURE =
      Path.of(System.getProperty("yt.vectors", "none")).resolveSibling("changes");
  private static final ImmutableMap<String, List<String>> KEYS =
      ImmutableMap.of(
          "carts",
          List.of("id"),
          "customers",
          List.of("id"),
          "docs_full",
          List.of("id"),
          "orders",
          List.of("id"),
          "order_items",
          List.of("order_id", "line_no"),
          "ranks",
          List.of("pos"));

  // The events do not tell these: two NaNs came as null, a null as the default, and a swap of keys
  // as a delete.
  private static final ImmutableSet<String> UNTOLD =
      ImmutableSet.of(
          "customers [10] balance",
          "customers [10] score",
          "orders [fd8004ec-2f65-cb08-9a6c-384133d405d2] status",
          "ranks [2]");
  private static final ImmutableSet<String> INFINITE =
      ImmutableSet.of(
          "customers [11] born", "customers [11] created_at", "customers [11] last_login");
  private static final String WIDER_TOTAL = "orders [500dbb50-1d35-77b1-d6d1-87f6e454de37] total";

  public CapturedEventsTest() {
    super(Mode.DIRECT_BATCH);
  }

  @Test
  public void giveTheSourcesTables() throws IOException {
    assumeTrue("No capture is at " + CAPTURE, Files.isDirectory(CAPTURE));
    Random random = new Random(Long.getLong("yt.seed", 1));
    List<YtChangeRecord> records;
    try (InputStream in =
        new GZIPInputStream(Files.newInputStream(CAPTURE.resolve("shop.jsonl.gz")))) {
      records = new ArrayList<>(parse(in.readAllBytes()).map(RecordJson::parse).toList());
    }
    records.addAll(records.stream().filter(any -> random.nextInt(3) == 0).toList());
    Collections.shuffle(records, random);

    Set<String> reasons = new TreeSet<>();
    Lists.partition(records, records.size() / 3 + 1).forEach(job -> reasons.addAll(apply(job)));

    // Whether the total fits depends on which event has created its table.
    boolean isTotalRefused =
        reasons.removeIf(reason -> reason.contains("from decimal(12,2) to decimal(20,4)"));
    assertThat(reasons, contains(containsString("infinite")));
    Set<String> wrong = new TreeSet<>();
    for (String table : KEYS.keySet()) {
      wrong.addAll(differencesIn(table));
    }
    assertEquals(
        Sets.union(Sets.union(UNTOLD, INFINITE), isTotalRefused ? Set.of(WIDER_TOTAL) : Set.of()),
        wrong);
  }

  private Set<String> differencesIn(String table) throws IOException {
    Map<String, Row> stored = new HashMap<>();
    read(table)
        .forEach(
            row ->
                stored.put(
                    table
                        + " "
                        + Lists.transform(KEYS.get(table), name -> row.<Object>getValue(name)),
                    row));
    Set<String> wrong = new TreeSet<>();
    for (Map<String, Object> expected :
        parse(Files.readAllBytes(CAPTURE.resolve("expected/" + table + ".jsonl"))).toList()) {
      String key = table + " " + Lists.transform(KEYS.get(table), expected::get);
      Row row = stored.remove(key);
      if (row == null) {
        wrong.add(key);
        continue;
      }
      expected.forEach(
          (name, value) -> {
            if (!agree(name, value, row.getValue(name))) {
              wrong.add(key + " " + name);
            }
          });
    }
    wrong.addAll(stored.keySet());
    return wrong;
  }

  /** Compares a value of PostgreSQL's row_to_json with one of the scan. */
  private static boolean agree(String column, Object json, Object stored) {
    if (column.equals("prefs") && stored != null) {
      return Objects.equals(
          json, ExactJson.parseObject(("{\"v\":" + stored + "}").getBytes(UTF_8), column).get("v"));
    }
    if (json == null || stored == null || json.equals("infinity")) {
      return json == null && stored == null;
    }
    String text = json.toString();
    if (stored instanceof byte[] bytes) {
      return text.equals("\\x" + HexFormat.of().formatHex(bytes));
    }
    if (stored instanceof Instant moment) {
      return moment.equals(Instant.parse(text.contains("+") ? text : text + "Z"));
    }
    if (stored instanceof java.time.Duration length) {
      return length.equals(
          java.time.Duration.ofNanos(LocalTime.parse(text.replace("1 day ", "")).toNanoOfDay())
              .plusDays(text.startsWith("1 day ") ? 1 : 0));
    }
    return json instanceof Number
        ? new BigDecimal(text).compareTo(new BigDecimal(stored.toString())) == 0
        : text.equals(stored.toString());
  }

  private static Stream<Map<String, Object>> parse(byte[] lines) {
    return new String(lines, UTF_8)
        .lines()
        .map(line -> ExactJson.parseObject(line.getBytes(UTF_8), "a line"));
  }
}
