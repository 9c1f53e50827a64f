package io.github.ytbeam.dynamic.version;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import com.google.common.collect.Lists;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.After;
import org.junit.Test;

/** Random histories give the same rows in any order, in any batches and however often they come. */
public class AnyOrderTest {
  private static final int HISTORIES = 120;
  private static final List<String> COLUMNS = List.of("a", "b", "c");
  private static final List<String> VERSION = List.of("major", "minor");

  private final YtEmulator emulator = YtEmulator.start();
  private final Lease<YtClient> lease = VersionedRig.connect(emulator);
  private final YtClient client = lease.get();

  @After
  public void close() {
    lease.close();
    emulator.close();
  }

  @Test
  public void writesUpdatesDeletesAndTruncations() throws Exception {
    for (int seed = 0; seed < HISTORIES; seed++) {
      assertTrue("seed " + seed, check(seed, /* movesKeys= */ false));
    }
  }

  /** A row cannot take its columns along once its old key has been used again, which is refused. */
  @Test
  public void changesOfKey() throws Exception {
    int applied = 0;
    for (int seed = 0; seed < 2 * HISTORIES; seed++) {
      applied += check(seed, /* movesKeys= */ true) ? 1 : 0;
    }
    assertThat(applied, greaterThan(HISTORIES / 2));
  }

  /** Returns false if a change was refused. */
  private boolean check(int seed, boolean movesKeys) throws Exception {
    Random random = new Random(seed);
    List<YtMutation> history =
        IntStream.range(0, 4 + random.nextInt(14))
            .mapToObj(i -> change(random, i, movesKeys))
            .toList();
    List<YtMutation> sent = new ArrayList<>(history);
    history.stream().filter(any -> random.nextInt(3) == 0).forEach(sent::add);
    Collections.shuffle(sent, random);
    VersionedRig table = new VersionedRig(emulator, client, "//tmp/t" + seed, VERSION);

    for (List<YtMutation> batch : Lists.partition(sent, 1 + random.nextInt(5))) {
      Optional<YtError> refusal = table.apply(batch);
      if (refusal.isPresent()) {
        assertThat(refusal.get().message(), containsString("the old key has been used again"));
        return false;
      }
    }

    assertEquals("seed " + seed, inOrder(history), table.rows());
    return true;
  }

  private static YtMutation change(Random random, int position, boolean movesKeys) {
    Map<String, Object> fields =
        new HashMap<>(
            Map.of(
                "id",
                (long) random.nextInt(movesKeys ? 5 : 3),
                "major",
                (long) position / 4,
                "minor",
                (long) position % 4));
    int kind = random.nextInt(20);
    if (kind < 4) {
      return kind == 0 ? YtMutation.truncate(fields) : YtMutation.delete(fields);
    }
    COLUMNS.stream()
        .filter(any -> random.nextBoolean())
        .forEach(name -> fields.put(name, random.nextInt(5) == 0 ? null : name + position));
    YtMutation write = kind < 10 ? YtMutation.overwrite(fields) : YtMutation.update(fields);
    return movesKeys && random.nextInt(4) == 0
        ? write.movedFrom(Map.of("id", (long) random.nextInt(5)))
        : write;
  }

  private static Map<Object, Map<String, Object>> inOrder(List<YtMutation> history) {
    Map<Object, Map<String, Object>> rows = new TreeMap<>();
    for (YtMutation change : history) {
      Object id = change.getFields().get("id");
      Map<String, Object> old =
          rows.remove(change.getOldKey() == null ? id : change.getOldKey().get("id"));
      if (change.isTruncation()) {
        rows.clear();
      } else if (change.getMode() != YtWriteMode.DELETE) {
        Map<String, Object> row =
            new TreeMap<>(old != null && change.getMode() == YtWriteMode.UPDATE ? old : Map.of());
        row.putAll(change.getFields());
        row.values().removeIf(Objects::isNull);
        rows.put(id, row);
      }
    }
    return rows;
  }
}
