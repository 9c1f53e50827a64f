package io.github.ytbeam.it.versions;

import static io.github.ytbeam.it.harness.Conditions.await;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static io.github.ytbeam.it.versions.History.delete;
import static io.github.ytbeam.it.versions.History.upsert;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import com.google.common.base.Throwables;
import io.github.ytbeam.Clusters;
import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Remedy;
import io.github.ytbeam.it.harness.Tap;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.protocol.yson.YsonText;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtCommit;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.beam.sdk.Pipeline;
import org.joda.time.Duration;
import org.junit.Test;

/** A table's tombstones go with it, and with no other. */
public class TombstonesTest extends VersionsFixture {
  private static final String LINK = "ytbeam_tombstones";

  @Test
  public void aWriteFailsIfTheyAreGoneUntilTheTableIsToldToDoWithout() {
    applyInTurn(delete(1, 9));
    remove(TOMBSTONES);

    assertRefusedAtLaunch(
        () -> add(List.of(upsert(1, 5))), "the tombstone table that was at " + TOMBSTONES);
    versioned = versioned.withoutValidation();
    String failure = failureOf(upsert(1, 5));
    assertEquals(Map.of(), History.stored(cluster));

    Remedy.remove(cluster, failure);
    applyInTurn(upsert(1, 5));
    assertEquals(Map.of(1L, "v5"), History.stored(cluster));
  }

  @Test
  public void theirLossNamesTheExactlyOnceRunThatItFails() {
    applyInTurn(delete(1, 9));
    remove(TOMBSTONES);

    versioned =
        versioned
            .withoutValidation()
            .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
            .withRunId("monday");

    assertThat(failureOf(upsert(1, 5)), containsString("In run monday: "));
  }

  @Test
  public void aRunningJobFailsWhenTheyAreRemoved() {
    Tap tap = new Tap();
    pipeline = Pipeline.create(Mode.FLINK_STREAMING.options());
    tap.numbers(pipeline, 2)
        .apply(
            this.<Long>writeTo(History.PATH)
                .withVersionColumn("version")
                .withMutationFn(n -> n == 0 ? upsert(2, 9) : upsert(1, 5)));
    applyElsewhere(delete(1, 9));
    Future<?> job = start();
    tap.allow(1);
    await("a row is written", () -> !History.stored(cluster).isEmpty());

    remove(TOMBSTONES);
    tap.open();

    assertThat(
        Throwables.getStackTraceAsString(assertThrows(ExecutionException.class, job::get)),
        containsString("finds none or another"));
    assertEquals(Map.of(2L, "v9"), History.stored(cluster));
  }

  @Test
  public void aWriteFindsThemUnderAnyPathOfTheTableAndFailsIfItNamesOthers() {
    YtSortedTableIO.Write<YtMutation> plain = versioned;
    versioned = plain.withTombstoneTable(rooted("//tmp/graves"));
    applyInTurn(delete(1, 9));

    versioned = plain;
    applyInTurn(upsert(1, 5));
    versioned =
        plain
            .to("#" + attribute(History.PATH, "id").asString())
            .withTombstoneTable(rooted("//tmp/graves"));
    applyInTurn(upsert(1, 5));
    versioned = plain.withTombstoneTable(rooted("//tmp/others"));
    assertThat(failureOf(upsert(1, 5)), containsString(rooted("that was at //tmp/graves")));

    assertEquals(Map.of(), History.stored(cluster));
  }

  /** The master makes a copy, or a table that is moved, anew with the same attributes. */
  @Test
  public void theyFollowAMoveButAreNotSharedWithACopy() {
    applyInTurn(delete(1, 9));
    createTable(
        rooted("//tmp/moved"),
        History.SCHEMA,
        LINK + "=" + YsonText.write(attribute(History.PATH, LINK)));
    versioned = versioned.to(rooted("//tmp/moved"));
    assertThat(failureOf(upsert(1, 5)), containsString("is a copy of"));

    remove(History.PATH);
    assertEquals(1, apply(List.of(upsert(1, 5))).total(YtCommit::getStale));
  }

  @Test
  public void aRebuiltTableStartsWithoutAny() {
    applyInTurn(delete(1, 9));
    rebuild();

    applyInTurn(upsert(1, 5));

    assertEquals(Map.of(1L, "v5"), History.stored(cluster));
  }

  @Test
  public void thoseOfFormat1AreHonouredOnceAndQuestionedIfTheirTableIsNewer() {
    applyInTurn(delete(1, 9));
    toFormat1();
    applyInTurn(upsert(1, 5));
    assertEquals(Map.of(), History.stored(cluster));
    rebuild();
    applyInTurn(upsert(1, 5));
    assertEquals(Map.of(1L, "v5"), History.stored(cluster));

    rebuild();
    remove(TOMBSTONES + "/@ytbeam_tombstone_table");
    String failure = failureOf(upsert(1, 5));
    assertThat(failure, containsString("is newer than its tombstone table"));
    Remedy.remove(cluster, failure);
    applyInTurn(upsert(1, 5));
    assertEquals(Map.of(1L, "v5"), History.stored(cluster));
  }

  @Test
  public void thoseThatAreQuestionedCanBeDeclaredTheTablesOwn() throws Exception {
    applyInTurn(delete(1, 9));
    toFormat1();
    rebuild();
    Matcher command =
        Pattern.compile("yt set '([^']+)/@(\\w+)' '([^']+)'").matcher(failureOf(upsert(1, 5)));
    assertTrue(command.find());
    try (Lease<YtClient> client = new Clusters(connection).resolve(null).client()) {
      client
          .get()
          .updateAttribute(
              command.group(1),
              command.group(2),
              none -> Optional.of(YsonParser.parse(command.group(3))));
    }

    applyInTurn(upsert(1, 5), upsert(2, 5));

    assertEquals(Map.of(2L, "v5"), History.stored(cluster));
  }

  @Test
  public void aNewTableKeepsThemForEverUnlessItHasARetention() {
    applyInTurn(delete(1, 9));
    assertEquals(Yson.of(1), attribute(TOMBSTONES, "min_data_versions"));

    rebuild();
    versioned =
        versioned
            .withTombstoneTable(rooted("//tmp/brief"))
            .withTombstoneRetention(Duration.standardDays(1));
    applyInTurn(delete(1, 9));
    assertEquals(Yson.of(0), attribute(rooted("//tmp/brief"), "min_data_versions"));
    assertEquals(Yson.of(86_400_000), attribute(rooted("//tmp/brief"), "max_data_ttl"));
  }

  /** Leaves the tombstone under the table's path, and neither table with an attribute. */
  private void toFormat1() {
    byte[] digest = (byte[]) cluster.readTable(TOMBSTONES).get(0).get("key_digest");
    cluster.insertRows(
        TOMBSTONES,
        YsonText.write(
            Yson.of(
                Map.of(
                    "table_path",
                    Yson.of(History.PATH),
                    "key_digest",
                    Yson.of(digest),
                    "version",
                    Yson.of(9)))));
    remove(History.PATH + "/@" + LINK);
    remove(TOMBSTONES + "/@ytbeam_tombstone_table");
  }

  private void applyElsewhere(YtMutation change) {
    Pipeline stream = pipeline;
    pipeline = newPipeline();
    applyInTurn(change);
    pipeline = stream;
  }

  private void rebuild() {
    remove(History.PATH);
    createTable();
  }

  private void createTable(String path, String schema, String attributes) {
    cluster.execute(
        "create",
        "{type=table;path=\"%s\";attributes={dynamic=%%true;schema=%s;%s}}"
            .formatted(path, schema, attributes));
    cluster.execute("mount_table", "{path=\"" + path + "\"}");
  }

  private Yson attribute(String path, String name) {
    return YsonParser.parse(cluster.execute("get", "{path=\"" + path + "/@" + name + "\"}"))
        .get("value");
  }
}
