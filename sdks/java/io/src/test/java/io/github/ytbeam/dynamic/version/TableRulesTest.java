package io.github.ytbeam.dynamic.version;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import io.github.ytbeam.batch.Change;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.sorted.model.YtMutation;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;

/** Truncations and defaults against transactions that are under way, and what they store. */
public class TableRulesTest {
  private final YtEmulator emulator = YtEmulator.start();
  private final Lease<YtClient> lease = VersionedRig.connect(emulator);
  private final YtClient client = lease.get();
  private VersionedRig rig;

  @Before
  public void open() throws Exception {
    rig = new VersionedRig(emulator, client, "//tmp/t", List.of("major"));
  }

  @After
  public void close() {
    lease.close();
    emulator.close();
  }

  @Test
  public void aChangeOfKeyCarriesAColumnThatTheWorkerHasNotHeardOf() throws Exception {
    VersionedRig stale = new VersionedRig(emulator, client, "//tmp/grown", List.of("major"));
    emulator.alterTable(
        "//tmp/grown", VersionedRig.SCHEMA.replace("]", ";{name=added;type=string}]"));
    emulator.insertRows("//tmp/grown", "{id=1;major=1;added=kept};{id=3;major=1;added=deleted}");

    stale.apply(
        List.of(
            YtMutation.update(Map.of("id", 2, "major", 3)).movedFrom(Map.of("id", 1)),
            YtMutation.update(Map.of("id", 4, "major", 3)).movedFrom(Map.of("id", 3))));
    stale.apply(List.of(YtMutation.delete(Map.of("id", 3, "major", 2))));

    assertEquals(
        Map.of(
            2L, Map.of("id", 2L, "major", 3L, "added", "kept"), 4L, Map.of("id", 4L, "major", 3L)),
        stale.rows());
  }

  @Test
  public void aCommitThatPassesASweepNoticesItAndIsUndone() throws Exception {
    try (TabletTransaction slow = client.startTransaction(Atomicity.FULL)) {
      VersionGate.Decision decision =
          rig.gate.decide(slow, rig.table, rig.encode(List.of(write(1, 5))));
      assertFalse(rig.gate.isOvertaken(client, rig.table, decision));
      rig.apply(List.of(truncation(6)));
      slow.commit(decision.requests());

      assertTrue(rig.gate.isOvertaken(client, rig.table, decision));
    }
    rig.apply(List.of(write(1, 5)));
    assertEquals(Map.of(), rig.rows());
  }

  @Test
  public void aCommitThatLandsAfterItsRetryBringsNoTruncatedRowBack() throws Exception {
    try (TabletTransaction late = client.startTransaction(Atomicity.FULL)) {
      List<Modification> requests =
          rig.gate.decide(late, rig.table, rig.encode(List.of(write(1, 5)))).requests();
      rig.apply(List.of(truncation(6), write(1, 5)));

      assertTrue(
          assertThrows(YtException.class, () -> late.commit(requests))
              .error()
              .contains(ErrorCode.TRANSACTION_LOCK_CONFLICT));
    }
    assertEquals(Map.of(), rig.rows());
  }

  @Test
  public void anotherWorkerGoesOnWhereASweepHasStopped() throws Exception {
    rig.apply(LongStream.range(0, 2500).mapToObj(id -> write(id, id % 2)).toList());
    rig.sweeper.truncate(List.of(Yson.of(1)));
    assertTrue(rig.sweeper.sweepPage());

    assertEquals(2, new VersionedRig(emulator, client, "//tmp/t", List.of("major")).sweep());
    assertEquals(
        LongStream.range(0, 1250).map(n -> 2 * n + 1).boxed().toList(),
        List.copyOf(rig.rows().keySet()));
  }

  @Test
  public void aDefaultGoesToTheRowsThatLackItsColumnWheneverTheyArrive() throws Exception {
    rig.apply(List.of(write(1, 1)));
    try (TabletTransaction slow = client.startTransaction(Atomicity.FULL)) {
      VersionGate.Decision decision =
          rig.gate.decide(slow, rig.table, rig.encode(List.of(write(2, 2))));
      rig.sweeper.announce(Map.of("c", Yson.of("default")));
      rig.sweeper.announce(Map.of("c", Yson.of("set later")));
      rig.sweeper.activateDefaults();
      rig.sweep();
      slow.commit(decision.requests());
      assertTrue(rig.gate.isOvertaken(client, rig.table, decision));
    }
    Map<String, Object> withNull = new HashMap<>(write(4, 4).getFields());
    withNull.put("c", null);

    assertEquals(
        Optional.empty(),
        rig.apply(List.of(write(1, 1), write(2, 2), write(3, 3), YtMutation.overwrite(withNull))));

    assertEquals(
        Arrays.asList("default", "default", "default", null),
        rig.rows().values().stream().map(row -> row.get("c")).toList());
  }

  @Test
  public void aRowThatMovesPastASweepGetsItsDefaultToo() throws Exception {
    rig.apply(LongStream.range(0, 1500).mapToObj(id -> write(id, 1)).toList());
    rig.sweeper.announce(Map.of("c", Yson.of("default")));
    rig.sweeper.activateDefaults();
    assertTrue(rig.sweeper.sweepPage());

    rig.apply(
        List.of(YtMutation.update(Map.of("id", -1, "major", 2)).movedFrom(Map.of("id", 1400))));
    rig.sweep();

    assertEquals(Map.of("id", -1L, "a", "x", "c", "default", "major", 2L), rig.rows().get(-1L));
  }

  @Test
  public void aChangeOfKeyStaysInOrderWithItsOldKey() throws Exception {
    List<Change> changes = rig.encode(List.of(write(2, 1).movedFrom(Map.of("id", 1)), write(1, 2)));

    assertEquals(changes.get(0).keyHash(), changes.get(1).keyHash());
  }

  @Test
  public void anExactlyOnceWriteRefusesATruncatedTable() throws Exception {
    rig.apply(List.of(truncation(6)));
    VersionGate once =
        new VersionGate(rig.gate.spec(), rig.gate.roles(), /* isExactlyOnce= */ true);

    try (TabletTransaction transaction = client.startTransaction(Atomicity.FULL)) {
      IOException failure =
          assertThrows(
              IOException.class,
              () -> once.decide(transaction, rig.table, rig.encode(List.of(write(1, 7)))));
      assertThat(failure.getMessage(), containsString("Use AT_LEAST_ONCE"));
    }
  }

  @Test
  public void aTombstoneOfOtherVersionColumnsFailsTheWrite() throws Exception {
    rig.apply(List.of(YtMutation.delete(Map.of("id", 1, "major", 500))));
    VersionedRig wider = new VersionedRig(emulator, client, "//tmp/t", List.of("minor", "major"));

    IOException failure =
        assertThrows(
            IOException.class,
            () ->
                wider.apply(
                    List.of(YtMutation.overwrite(Map.of("id", 1, "minor", 2, "major", 1)))));

    assertThat(failure.getMessage(), containsString("versions of 1 columns"));
  }

  /** Users keep these in their tombstone tables. A change here needs a migration. */
  @Test
  public void storedFormats() {
    String tombstone =
        "{version=1;floor=3;deleted=%true;updates=[{at=[7;2];columns=[a;b]}];heirs=[{at=3;key={id=9};own=[c]}]}";
    String rules =
        "{version=1;truncated_below=[1;2];doubt=why;announced={c=x;d=#};defaults={c=x};sweep={after=[5];columns=[c]}}";

    assertEquals(
        Optional.of(YsonParser.parse(tombstone)),
        Tombstone.parse(YsonParser.parse(tombstone)).toYson());
    assertEquals(YsonParser.parse(rules), TableRules.parse(YsonParser.parse(rules)).toYson());
  }

  private static YtMutation write(long id, long version) {
    return YtMutation.overwrite(Map.of("id", id, "a", "x", "major", version));
  }

  private static YtMutation truncation(long version) {
    return YtMutation.truncate(Map.of("major", version));
  }
}
