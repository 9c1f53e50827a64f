package io.github.ytbeam.it.quirks;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.emulator.YtQuirk;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.queue.YtQueueIO;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtTableSpec;
import io.github.ytbeam.statictable.YtStaticRead;
import io.github.ytbeam.statictable.YtStaticTableIO;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.beam.sdk.values.Row;
import org.junit.Test;

/** A missing permission stops the launch, and the command in the message grants it. */
public class PermissionsTest extends QuirkTest {
  private static final Pattern GRANT = Pattern.compile("yt set '([^']+)' '([^']+)'");

  public PermissionsTest() {
    super(YtQuirk.PERMISSIONS);
    cluster.createTable(TABLE, SCHEMA);
  }

  @Test
  public void aPlainWriteNeedsOnlyItsTable() {
    cluster.createTable("//home/theirs", SCHEMA);

    runAfterGranting(() -> input(3).apply(writeTo("//home/theirs")), "write on //home/theirs");

    assertStored("//home/theirs", 3);
  }

  @Test
  public void exactlyOnceNeedsToMountItsLedger() {
    runAfterGranting(() -> input(3).apply(exactlyOnce(TABLE)), "mount on //tmp/shop");

    assertStored(TABLE, 3);
  }

  @Test
  public void versionsNeedToMountTheirTombstones() {
    runAfterGranting(
        () -> input(3).apply(this.<Row>writeTo(TABLE).withVersionColumn("n")),
        "mount on //tmp/shop");

    assertStored(TABLE, 3);
  }

  @Test
  public void allThatANewTableLacksIsInOneMessage() {
    runAfterGranting(
        () ->
            input(3)
                .apply(
                    this.<Row>writeTo("//home/new/table")
                        .withCreateIfNeeded(YtTableSpec.keyedBy("id"))),
        "write on //home",
        "mount on //home",
        "use on //sys/accounts/sys");

    assertStored("//home/new/table", 3);
  }

  @Test
  public void aLedgerNeedsTheBundleOfItsTable() {
    emulator().grant("//tmp", "mount");
    emulator().set(TABLE + "/@tablet_cell_bundle", "private");
    emulator().set("//sys/tablet_cell_bundles/private/@acl", "[]");

    runAfterGranting(
        () -> input(3).apply(exactlyOnce(TABLE)), "use on //sys/tablet_cell_bundles/private");

    assertStored(TABLE, 3);
  }

  @Test
  public void aGrantToOwnersOrDescendantsAloneSuffices() {
    emulator()
        .set(
            "//tmp/shop/@acl",
            "[{action=allow;subjects=[owner];permissions=[mount];inheritance_mode=descendants_only}]");

    input(3).apply(exactlyOnce(TABLE));
    run();

    assertStored(TABLE, 3);
  }

  @Test
  public void anEntryThatDeniesIsNamed() {
    emulator().set("//tmp/shop/@acl", "[{action=deny;subjects=[user];permissions=[write]}]");

    assertRefusedAtLaunch(
        () -> input(3).apply(writeTo(TABLE)),
        "write on " + TABLE,
        "An entry of the ACL of node //tmp/shop denies it");
    emulator().set("//tmp/shop/@acl", "[{action=deny;subjects=[user];permissions=[read]}]");
    assertRefusedAtLaunch(
        () -> input(3).apply(writeTo(TABLE)),
        "An entry of the ACL of #" + get("//tmp/shop/@id").asString());
  }

  @Test
  public void sideTablesThatAnAdministratorMadeAsTheManualSaysNeedNoMount() throws IOException {
    Matcher recipe =
        Pattern.compile("(?s)yt create table //home/shop/orders(\\.\\w+) --attributes '(.*?)'")
            .matcher(Files.readString(Path.of("../docs/permissions.md")));
    while (recipe.find()) {
      String path = TABLE + recipe.group(1);
      cluster.execute(
          "create", "{type=table;path=\"%s\";attributes=%s}".formatted(path, recipe.group(2)));
      cluster.execute("mount_table", "{path=\"" + path + "\"}");
    }

    input(3).apply(exactlyOnce(TABLE).withVersionColumn("n"));
    run();

    assertStored(TABLE, 3);
  }

  @Test
  public void aReadNeedsItsTable() {
    emulator().set(TABLE + "/@inherit_acl", "%false");

    runAfterGranting(
        () -> pipeline.apply(YtSortedTableIO.read().withConnection(connection).from(TABLE)),
        "read on #" + get(TABLE + "/@id").asString());
  }

  @Test
  public void aStaticWriteNeedsToRemoveItsTemporaryTables() {
    emulator().set("//home/@account", "tmp");
    emulator().grant("//home", "write");

    runAfterGranting(
        () ->
            input(3)
                .apply(
                    YtStaticTableIO.<Row>write()
                        .withConnection(connection)
                        .to("//home/report")
                        .withWriteMode(YtStaticTableIO.WriteMode.REPLACE)),
        "remove on //home");

    assertStored("//home/report", 3);
  }

  @Test
  public void aConsumerMustBeWritable() {
    cluster.createQueue("//home/queue", "[{name=id;type=int64}]", 1);
    cluster.insertRows("//home/queue", "{id=1}");
    cluster.createConsumer("//home/consumer", "//home/queue");

    runAfterGranting(
        () ->
            pipeline.apply(
                YtQueueIO.read()
                    .withConnection(connection)
                    .from("//home/queue")
                    .withConsumer("//home/consumer")
                    .asFinite()
                    .advancingAfter(rows -> rows)),
        "write on //home/consumer");

    assertEquals(Map.of(0, 1L), cluster.consumerOffsets("//home/consumer", "//home/queue"));
  }

  @Test
  public void anUnreadableNodeStopsAWatchOnlyIfItsNameMatches() {
    for (String name : List.of("public", "secret")) {
      cluster.createStaticTable("//tmp/watched/" + name, "[{name=id;type=int64}]");
    }
    emulator().set("//tmp/watched/secret/@inherit_acl", "%false");
    YtStaticRead watch =
        YtStaticTableIO.read().withConnection(connection).fromDirectory("//tmp/watched");

    assertEquals(
        List.of("id"), pipeline.apply(watch.withNameFilter("p.*")).getSchema().getFieldNames());
    pipeline = newPipeline();
    assertRefusedAtLaunch(
        () -> pipeline.apply(watch), "lacks the permission read on //tmp/watched/secret");
  }

  private YtSortedTableIO.Write<Row> exactlyOnce(String table) {
    return this.<Row>writeTo(table).withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE);
  }

  /**
   * Checks that just these permissions are missed and nothing is created, grants them, and runs.
   */
  private void runAfterGranting(Runnable build, String... missing) {
    List<Yson> before = List.of(get("//tmp"), get("//home"));
    String message = refusalOf(build);
    assertEquals(before, List.of(get("//tmp"), get("//home")));
    assertEquals(0, emulator().openMasterTransactions());
    for (String permission : missing) {
      assertThat(message, containsString("\"user\" lacks the permission " + permission));
    }
    List<MatchResult> grants = GRANT.matcher(message).results().toList();
    assertEquals(message, missing.length, grants.size());

    grants.forEach(grant -> emulator().set(grant.group(1), grant.group(2)));
    build.run();
    run();
  }
}
