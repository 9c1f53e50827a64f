package io.github.ytbeam.it.versions;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static io.github.ytbeam.it.versions.History.delete;
import static io.github.ytbeam.it.versions.History.upsert;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.greaterThanOrEqualTo;
import static org.hamcrest.Matchers.lessThan;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;

import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtCommit;
import io.github.ytbeam.sorted.model.YtMutation;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.metrics.GaugeResult;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.FlatMapElements;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.junit.Test;

/** The highest version stands, deleted or not. */
public class VersionsTest extends VersionsFixture {
  @Test
  public void aHeldCommitDoesNotUndoANewerVersion() throws Exception {
    assertHeldUpsertLosesTo(List.of(upsert(7, 1), upsert(7, 2)), Map.of(7L, "v2"));
  }

  @Test
  public void aHeldCommitDoesNotUndoTheDeleteOfAnAbsentRow() throws Exception {
    assertHeldUpsertLosesTo(List.of(delete(7, 2)), Map.of());
  }

  @Test
  public void aReplayWritesNothingAndCountsAsStale() {
    List<YtMutation> changes = LongStream.range(0, 1000).mapToObj(History::change).toList();
    apply(changes);
    Optional<Integer> transactions =
        cluster.fromEmulator(emulator -> emulator.transactions().size());

    Outputs replay = add(changes);
    PipelineResult result = run();

    transactions.ifPresent(before -> assertEquals((int) before, emulator().transactions().size()));
    assertEquals(0, replay.total(YtCommit::getWritten));
    assertEquals(1000, replay.total(YtCommit::getStale));
    assertEquals(1000, counter(result, "rows_stale"));
    assertEquals(1000, counter(result, "rows_stale_against_table"));
  }

  @Test
  public void changesThatLoseWithinTheirBatchAreCountedApart() {
    apply(List.of(upsert(1, 5)));
    // One element makes one bundle, and so one batch.
    pipeline
        .apply(Create.of(0))
        .apply(
            FlatMapElements.into(TypeDescriptor.of(YtMutation.class))
                .via(any -> List.of(upsert(1, 4), upsert(1, 6), upsert(1, 7), upsert(1, 8))))
        .setCoder(SerializableCoder.of(YtMutation.class))
        .apply(versioned);

    PipelineResult result = run();

    assertEquals(1, counter(result, "rows_stale_against_table"));
    assertEquals(2, counter(result, "rows_stale_in_batch"));
  }

  @Test
  public void aVersionThatIsATimeGivesTheAgeOfTheNewestChange() {
    String table = rooted("//home/db/timed");
    cluster.createTable(
        table, History.SCHEMA.replace("version;type=int64", "version;type=datetime"));
    versioned = versioned.to(table);
    Instant hourAgo = Instant.ofEpochSecond(System.currentTimeMillis() / 1000 - 3600);
    add(List.of(YtMutation.delete(Map.of("id", 1, "version", hourAgo))));

    List<Long> ages =
        metric(
            run().metrics().allMetrics().getGauges(),
            "newest_change_age_ms",
            GaugeResult::getValue);

    assertThat(
        Collections.max(ages), allOf(greaterThanOrEqualTo(3_600_000L), lessThan(4_000_000L)));
  }

  @Test
  public void theLedgerRemembersWhichRowsWereStale() {
    apply(List.of(upsert(1, 5)));
    versioned = versioned.withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE).withRunId("once");

    for (int attempt = 0; attempt < 2; attempt++) {
      Outputs outputs = apply(List.of(upsert(1, 4), upsert(2, 4), upsert(2, 3)));

      assertEquals(1, outputs.total(YtCommit::getWritten));
      assertEquals(2, outputs.total(YtCommit::getStale));
    }
  }

  @Test
  public void aLateUpsertDoesNotBringARowBackButANewerOneDoes() {
    applyInTurn(upsert(7, 1), delete(7, 3), upsert(7, 2));
    assertEquals(Map.of(), History.stored(cluster));

    applyInTurn(upsert(7, 4), delete(7, 3));
    assertEquals(Map.of(7L, "v4"), History.stored(cluster));
  }

  @Test
  public void aRepeatedDeleteRemovesARowThatWasPutBack() {
    applyInTurn(delete(1, 5));
    cluster.insertRows(History.PATH, "{id=1;name=restored;version=3}");
    applyInTurn(delete(1, 5));

    assertEquals(Map.of(), History.stored(cluster));
  }

  @Test
  public void aStoredRowWithoutAVersionLosesToAny() {
    cluster.insertRows(History.PATH, "{id=1;name=old}");

    applyInTurn(upsert(1, -9));

    assertEquals(Map.of(1L, "v-9"), History.stored(cluster));
  }

  @Test
  public void timestampsAndStringsAreVersionsToo() {
    for (String type : List.of("timestamp", "utf8")) {
      String table = rooted("//home/db/") + type;
      cluster.createTable(
          table, History.SCHEMA.replace("version;type=int64", "version;type=" + type));
      versioned = versioned.to(table).withTombstoneTable(rooted("//home/db/all_tombstones"));
      String early = "2025-03-14T09:30:00.000001Z";
      String late = "2025-03-14T09:30:00.000002Z";

      applyInTurn(
          YtMutation.overwrite(Map.of("id", 1, "name", "late", "version", late)),
          YtMutation.delete(Map.of("id", 1, "version", early)),
          YtMutation.delete(Map.of("id", type.length(), "version", late)),
          YtMutation.overwrite(Map.of("id", type.length(), "name", "early", "version", early)));

      assertEquals(
          List.of(Map.of("name", "late")), cluster.selectRows("name from [" + table + "]"));
    }
  }

  @Test
  public void aChangeWithoutAVersionIsABadRow() {
    Outputs outputs =
        apply(
            List.of(
                YtMutation.update(Map.of("id", 1, "name", "a")),
                YtMutation.delete(Map.of("id", 1)),
                YtMutation.truncate(Map.of())));

    assertThat(outputs.reasons(), everyItem(containsString("needs a version")));
    assertEquals(3, outputs.reasons().size());
  }

  /** Users keep this in their tombstone tables. A change here needs a migration. */
  @Test
  public void storedFormat() {
    applyInTurn(delete(7, 3));

    // The key as a list in binary YSON.
    byte[] key = {'[', 2, 14, ';', ']'};
    Map<String, Object> tombstone = Iterables.getOnlyElement(cluster.readTable(TOMBSTONES));
    assertEquals(
        List.of("hash", "table_path", "key_digest", "version"), List.copyOf(tombstone.keySet()));
    assertThat(
        cluster.execute("get", "{path=\"" + tombstone.get("table_path") + "/@path\"}"),
        containsString(History.PATH));
    assertThat((String) tombstone.get("table_path"), startsWith("#"));
    assertArrayEquals(
        Hashing.sha256().hashBytes(key).asBytes(), (byte[]) tombstone.get("key_digest"));
    assertEquals(3L, tombstone.get("version"));
    assertEquals(
        "{value={version=1;table_id=ID;path=TOMBSTONES;identity=ID;scope=#ID}}",
        cluster
            .execute("get", "{path=\"" + History.PATH + "/@ytbeam_tombstones\"}")
            .replace("\"", "")
            .replace(TOMBSTONES, "TOMBSTONES")
            .replaceAll("\\p{XDigit}+(-\\p{XDigit}+){3}", "ID"));
  }

  @Test
  public void setUpsThatCannotWorkAreRefused() {
    assertRefused(versioned.withVersionColumn("nope"), "\"nope\" is not in the table");
    assertRefused(versioned.withVersionColumn("id"), "is part of the key");
    assertRefused(versioned.withColumnFilter("id", "name"), "must be in withColumnFilter()");
    assertRefused(versioned.withAggregateColumns("name"), "either withVersionColumn() or");
    assertRefused(versioned.withRequireSyncReplica(false), "synchronous replica");
    assertRefused(versioned.withTombstoneTable(History.PATH), "withTombstoneTable()");
    assertRefused(versioned.withTombstoneTable(History.PATH + "/below"), "inside a table");
    assertRefused(
        versioned.withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE).withLedgerTable(TOMBSTONES),
        "two tables");
    assertRefused(versioned.to(change -> History.PATH), "withTombstoneTable()");
    assertRefused(versioned.withVersionColumns("version", "nope"), "\"nope\" is not in the table");
  }

  private void assertHeldUpsertLosesTo(List<YtMutation> newer, Map<Long, String> expected)
      throws Exception {
    YtFault.Handle held = emulator().inject(YtFault.hang().times(1));
    add(List.of(upsert(7, 1)));
    Pipeline first = pipeline;
    pipeline = newPipeline();
    FutureTask<?> slow = new FutureTask<>(() -> first.run().waitUntilFinish());
    new Thread(slow).start();
    held.awaitHits(1, PATIENCE);

    apply(newer);
    held.close();
    slow.get();

    assertEquals(expected, History.stored(cluster));
  }

  private void assertRefused(YtSortedTableIO.Write<YtMutation> write, String part) {
    assertRefusedAtLaunch(() -> input(List.of()).apply(write), part);
  }
}
