package io.github.ytbeam.it.versions;

import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;
import static org.junit.Assert.assertEquals;

import com.google.common.collect.Maps;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Local;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.Test;

/**
 * A stream of every kind of change, shuffled and partly repeated, leaves what it would in order.
 */
public class MixedHistoryTest extends SinkTest {
  private static final String PATH = rooted("//home/db/mixed");
  private static final int CHANGES = 1500;

  public MixedHistoryTest() {
    super(Mode.FLINK_STREAMING);
  }

  @Test
  public void throughLostReplies() {
    check(/* skipsNulls= */ false);
  }

  @Test
  public void withSkippedNulls() {
    check(/* skipsNulls= */ true);
  }

  private void check(boolean skipsNulls) {
    cluster.createTable(
        PATH,
        """
        [{name=hash;type=uint64;sort_order=ascending;expression="farm_hash(id)"};
         {name=id;type=int64;sort_order=ascending};{name=a;type=string};{name=b;type=string};
         {name=major;type=int64};{name=minor;type=int64}]
        """,
        2);
    Random random = new Random(skipsNulls ? 1 : 2);
    List<YtMutation> history = history(random);
    List<YtMutation> sent = new ArrayList<>(history);
    history.stream().filter(any -> random.nextInt(5) == 0).forEach(sent::add);
    Collections.shuffle(sent, random);
    Local<List<YtMutation>> changes = new Local<>(sent);
    var lost = cluster.fromEmulator(emulator -> emulator.inject(YtFault.loseReply().times(2)));
    cluster.ifEmulated(
        emulator -> emulator.inject(YtFault.loseReply().withProbability(0.2, 1).times(8)));
    YtSortedTableIO.Write<Long> write =
        this.<Long>writeTo(PATH)
            .withVersionColumns("major", "minor")
            .withMaxRowsPerBatch(100)
            .withMutationFn(n -> changes.get().get(n.intValue()));

    Outputs outputs = collect(numbers(sent.size()), skipsNulls ? write.withSkipNulls() : write);
    run();

    Map<Object, Map<String, Object>> stored = new TreeMap<>();
    cluster
        .selectRows("id, a, b, major, minor from [" + PATH + "]")
        .forEach(row -> stored.put(row.get("id"), Maps.filterValues(row, Objects::nonNull)));
    assertEquals(List.of(), outputs.reasons());
    assertEquals(
        Map.of(), Maps.difference(inOrder(history, skipsNulls), stored).entriesDiffering());
    assertEquals(inOrder(history, skipsNulls).keySet(), stored.keySet());
    assertThat(stored.size(), greaterThan(50));
    lost.ifPresent(fault -> assertThat(fault.hits(), greaterThan(0)));
  }

  /** A key that a row has left is never used again, since a late change of key is refused then. */
  private static List<YtMutation> history(Random random) {
    long[] keys = LongStream.range(0, 150).toArray();
    List<YtMutation> history = new ArrayList<>();
    for (long n = 0; n < CHANGES; n++) {
      Map<String, Object> fields = new HashMap<>(Map.of("major", n / 7, "minor", n % 7));
      if (n == CHANGES / 3 || n == 2 * CHANGES / 3) {
        history.add(YtMutation.truncate(fields));
        continue;
      }
      int row = random.nextInt(keys.length);
      long key = keys[row];
      int kind = random.nextInt(10);
      if (kind > 0 && random.nextInt(8) == 0) {
        keys[row] = keys.length + n;
      }
      fields.put("id", keys[row]);
      for (String column : List.of("a", "b")) {
        if (random.nextBoolean()) {
          fields.put(column, random.nextInt(4) == 0 ? null : column + n);
        }
      }
      YtMutation write = kind < 3 ? YtMutation.overwrite(fields) : YtMutation.update(fields);
      history.add(
          kind == 0
              ? YtMutation.delete(fields)
              : keys[row] == key ? write : write.movedFrom(Map.of("id", key)));
    }
    return history;
  }

  private static Map<Object, Map<String, Object>> inOrder(
      List<YtMutation> history, boolean skipsNulls) {
    Map<Object, Map<String, Object>> rows = new TreeMap<>();
    for (YtMutation change : history) {
      if (change.isTruncation()) {
        rows.clear();
        continue;
      }
      Map<String, Object> fields = change.getFields();
      Map<String, Object> old =
          rows.remove(Objects.requireNonNullElse(change.getOldKey(), fields).get("id"));
      if (change.getMode() != YtWriteMode.DELETE) {
        Map<String, Object> row =
            new TreeMap<>(old != null && change.getMode() == YtWriteMode.UPDATE ? old : Map.of());
        row.putAll(skipsNulls ? Maps.filterValues(fields, Objects::nonNull) : fields);
        row.values().removeIf(Objects::isNull);
        rows.put(fields.get("id"), row);
      }
    }
    return rows;
  }
}
