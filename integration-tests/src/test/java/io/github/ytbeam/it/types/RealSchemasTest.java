package io.github.ytbeam.it.types;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.hasSize;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtTransactionRecord;
import io.github.ytbeam.sorted.model.YtMutation;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.beam.sdk.testing.TestPipeline;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.hamcrest.Matcher;
import org.junit.Rule;
import org.junit.Test;

/** Tables shaped like those that YTsaurus and its users run. */
public class RealSchemasTest {
  private static final int ROWS = 200;
  private static final String ID_COLUMNS =
      "{name=id_hi;type=uint64;sort_order=ascending};{name=id_lo;type=uint64;sort_order=ascending};";

  @Rule public final TestPipeline pipeline = TestPipeline.create();
  @Rule public final TestTable table = new TestTable();

  @Test
  public void ordersUnderAHashOfTheirId() {
    table.create(
        """
        [{name=hash;type=uint64;sort_order=ascending;expression="farm_hash(id)"};
         {name=id;type=int64;sort_order=ascending};{name=customer;type=string};
         {name=note;type=string};{name=paid;type=boolean};{name=total;type=double}]
        """,
        8);
    write(i -> Map.of("id", -i, "customer", "c" + i, "paid", i % 2 == 0, "total", i + 0.25));
    assertHolds(
        i -> String.format("{id=%s;customer=c%s;paid=%%%s;total=%s.25}", -i, i, i % 2 == 0, i));
    assertWrittenOneAtATime(hasSize(8));
  }

  @Test
  public void operationsByStartTimeAllLandInTheLastTablet() {
    table.create(
        "[{name=start_time;type=int64;sort_order=ascending};"
            + ID_COLUMNS
            + "{name=state;type=string};{name=pools;type=any}]",
        1);
    table.cluster().reshardTable(TestTable.PATH, "[[];[10];[20]]");
    write(
        i ->
            Map.of(
                "start_time",
                100 + i / 3,
                "id_hi",
                high(i),
                "id_lo",
                i,
                "state",
                "done",
                "pools",
                List.of("p" + i)));
    assertHolds(
        i ->
            String.format(
                "{start_time=%s;id_hi=%su;id_lo=%su;state=done;pools=[p%s]}",
                100 + i / 3, high(i), i, i));
    assertWrittenOneAtATime(equalTo(Set.of(2)));
  }

  @Test
  public void wideOperationsByIdInTwoLockGroups() {
    table.create(
        "[{name=id_hash;type=uint64;sort_order=ascending;expression=\"farm_hash(id_hi, id_lo)\"};"
            + ID_COLUMNS
            + "{name=state;type=string};"
            + repeat(24, c -> String.format("{name=c%s;type=any;lock=group%s};", c, c % 2))
            + "]",
        100);
    write(
        i -> {
          Map<String, Object> row = new HashMap<>(Map.of("id_hi", high(i), "id_lo", i));
          row.put("state", "running");
          IntStream.range(0, 24).forEach(c -> row.put("c" + c, Map.of("n", List.of(i, c))));
          return row;
        });
    assertHolds(
        i ->
            String.format("{id_hi=%su;id_lo=%su;state=running;", high(i), i)
                + repeat(24, c -> String.format("c%s={n=[%s;%s]};", c, i, c))
                + "}");
    assertWrittenOneAtATime(hasSize(greaterThan(50)));
  }

  @Test
  public void aSearchIndexHasItsAggregatingColumnsReplaced() {
    table.create(
        "["
            + repeat(4, k -> String.format("{name=k%s;type=string;sort_order=ascending};", k))
            + "{name=hits;type=int64;aggregate=sum};{name=weight;type=int64;aggregate=sum}]",
        1);
    table.cluster().insertRows(TestTable.PATH, "{k0=\"слово\";k1=\"\";k2=a;k3=d7;hits=1000}");
    write(i -> Map.of("k0", "слово", "k1", "", "k2", "a", "k3", "d" + i, "hits", i, "weight", -i));
    assertHolds(
        i -> String.format("{k0=\"слово\";k1=\"\";k2=a;k3=d%s;hits=%s;weight=%s}", i, i, -i));
  }

  @Test
  public void aSearchIndexTakesPositiveAndNegativeDeltas() {
    table.create(
        "["
            + repeat(4, k -> String.format("{name=k%s;type=string;sort_order=ascending};", k))
            + "{name=hits;type=int64;aggregate=sum};{name=weight;type=int64;aggregate=sum}]",
        1);
    pipeline
        .apply(Create.of(IntStream.range(0, 2 * ROWS).boxed().toList()))
        .apply(
            table
                .<Integer>write()
                .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                .withAggregateColumns("hits", "weight")
                .withMutationFn(
                    i ->
                        YtMutation.update(
                            Map.of(
                                "k0",
                                "a",
                                "k1",
                                "b",
                                "k2",
                                "c",
                                "k3",
                                "d" + i / 2,
                                "hits",
                                1,
                                "weight",
                                i % 2 == 0 ? i : -2 * i))));
    pipeline.run();

    assertHolds(i -> String.format("{k0=a;k1=b;k2=c;k3=d%s;hits=2;weight=%s}", i, -2 * i - 2));
  }

  @Test
  public void commentsKeepTheViewCountThatTheyLeaveOut() {
    table.create(
        """
        [{name=topic_id;type=string;sort_order=ascending};
         {name=parent_path;type=string;sort_order=ascending};{name=user;type=string};
         {name=views_count;type=int64;aggregate=sum};{name=content;type=string}]
        """,
        1);
    table.cluster().insertRows(TestTable.PATH, "{topic_id=t;parent_path=\"0/7\";views_count=5}");
    write(i -> Map.of("topic_id", "t", "parent_path", "0/" + i, "user", "u", "content", "c" + i));
    assertHolds(
        i ->
            String.format(
                "{topic_id=t;parent_path=\"0/%s\";user=u;content=c%s;views_count=%s}",
                i, i, i == 7 ? "5" : "#"));
  }

  @Test
  public void aLogWithSevenRequiredKeys() {
    table.create(
        "["
            + repeat(7, k -> String.format("{name=k%s;type_v3=string;sort_order=ascending};", k))
            + "{name=message;type_v3=string};{name=code;type=int32};"
            + "{name=context;type_v3={type_name=optional;item=yson}}]",
        1);
    write(
        i -> {
          Map<String, Object> row = new HashMap<>(Map.of("message", "m" + i));
          IntStream.range(0, 7).forEach(k -> row.put("k" + k, "v" + (i >> k)));
          row.put("code", i % 2 == 0 ? null : i);
          row.put("context", Map.of("line", i));
          return row;
        });
    assertHolds(
        i ->
            "{"
                + repeat(7, k -> String.format("k%s=v%s;", k, i >> k))
                + String.format(
                    "message=m%s;code=%s;context={line=%s}}", i, i % 2 == 0 ? "#" : i, i));
  }

  private void write(SerializableFunction<Integer, Map<String, ?>> row) {
    pipeline
        .apply(Create.of(IntStream.range(0, ROWS).boxed().toList()))
        .apply(table.<Integer>write().withMutationFn(i -> YtMutation.update(row.apply(i))));
    pipeline.run();
  }

  private void assertHolds(IntFunction<String> row) {
    table.assertHolds(IntStream.range(0, ROWS).mapToObj(row).toList());
  }

  private void assertWrittenOneAtATime(Matcher<? super Set<Integer>> tablets) {
    table.cluster().ifEmulated(emulator -> assertThat(tabletsWrittenOneAtATime(emulator), tablets));
  }

  private static Set<Integer> tabletsWrittenOneAtATime(YtEmulator emulator) {
    List<YtTransactionRecord> commits =
        emulator.transactions().stream()
            .filter(commit -> commit.tables().contains(TestTable.PATH))
            .toList();
    commits.forEach(commit -> assertThat(commit.tablets(TestTable.PATH), hasSize(1)));
    return commits.stream().flatMap(c -> c.tablets(TestTable.PATH).stream()).collect(toSet());
  }

  /** Returns a number that only a uint64 can hold. */
  private static BigInteger high(int i) {
    return BigInteger.TWO.pow(64).subtract(BigInteger.valueOf(i + 1L));
  }

  private static String repeat(int times, IntFunction<String> part) {
    return IntStream.range(0, times).mapToObj(part).collect(joining());
  }
}
