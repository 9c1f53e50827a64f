package io.github.ytbeam.it.postgres;

import static io.github.ytbeam.it.postgres.Debezium.says;
import static io.github.ytbeam.it.postgres.ShopTable.CUSTOMERS;
import static io.github.ytbeam.it.postgres.ShopTable.ORDERS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.greaterThan;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import com.google.common.io.Closer;
import com.google.common.io.Resources;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtMutation;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.GenerateSequence;
import org.junit.After;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/**
 * Replicates a real PostgreSQL through Debezium, Kafka and Flink. It is one story, since its
 * servers are slow to start, and each chapter ends with a comparison, since a later snapshot would
 * cover up an earlier mistake.
 */
public class PostgresReplicaTest {
  private static final long SEED = Long.getLong("yt.seed", 1);
  private static final int ROWS_IN_A_TABLE = 120;

  /** The key of a customer that is deleted while Debezium has no slot. */
  private static final int LOST_DELETE = -2;

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  private final Closer servers = Closer.create();
  private PostgresServer postgres;
  private Database database;
  private KafkaBroker kafka;
  private KafkaPublisher publisher;
  private YtEmulator emulator;
  private YtConnection yt;
  private Workload workload;
  private Comparison comparison;
  private Debezium debezium;
  private ReplicationJob job;

  @Before
  public void startServers() throws Exception {
    postgres = servers.register(new PostgresServer());
    database = servers.register(new Database(postgres));
    kafka = servers.register(new KafkaBroker(folder.newFolder().toPath()));
    kafka.createTopics(ShopTable.topics());
    publisher = servers.register(new KafkaPublisher(kafka));
    emulator = YtEmulator.start();
    servers.register(emulator::close);
    yt = YtConnection.to(emulator.address());
    comparison = new Comparison(postgres, database, yt);

    database.execute(Resources.toString(Resources.getResource("shop.sql"), UTF_8));
    workload = new Workload(database, SEED);
    for (ShopTable table : ShopTable.values()) {
      workload.fill(table, ROWS_IN_A_TABLE);
    }
  }

  @After
  public void stopServers() throws IOException {
    servers.close();
  }

  @Test
  public void theReplicaEqualsTheDatabase() throws IOException {
    job = startJob();
    changeAllDuringTheSnapshot();
    killAndRestoreTheJob();
    assertKeysChangedWithoutTheirToastedValues();
    awaitDifferences(List.of());

    snapshotAgainAfterLosingChanges();
    fillAColumnByAnIncrementalSnapshot();
    // No event tells of a delete that was lost with the slot, so only a comparison can find it.
    awaitDifferences(List.of("CUSTOMERS " + LOST_DELETE + " EXTRA []"));

    endTheJob();
    writeToReplica(CUSTOMERS, YtMutation.delete(Map.of("id", LOST_DELETE)));
    assertDamageIsFound();
  }

  private void changeAllDuringTheSnapshot() {
    debezium = servers.register(new Debezium(postgres, database, publisher));
    // The snapshot has locked the customers, so the statements that need a whole table go
    // elsewhere.
    debezium.startAndDuringSnapshot(
        () -> {
          workload.change(150);
          database.execute("TRUNCATE shop.carts");
          addColumnsWithDefaults(ORDERS);
          workload.change(150);
        });
    catchUp();
  }

  private void killAndRestoreTheJob() throws IOException {
    Map<String, Long> checkpointed =
        ShopTable.topics().stream()
            .collect(Collectors.toMap(Function.identity(), publisher::lastOffset));
    job.crashAfter(
        100,
        () -> {
          workload.change(50);
          addColumnsWithDefaults(CUSTOMERS);
          workload.change(100);
        });
    debezium.awaitCaughtUp();
    database.execute("ALTER TABLE shop.customers ALTER visits TYPE bigint");
    workload.setInSomeRows(CUSTOMERS, "visits", Long.toString(Long.MAX_VALUE));
    database.execute("TRUNCATE shop.carts");
    workload.change(100);

    job = startJob(job.checkpoints().settingToRestoreLatest());
    workload.change(100);
    catchUp();
    checkpointed.forEach(
        (topic, offset) ->
            assertThat("Restored in " + topic, job.firstOffset(topic), greaterThan(offset)));
  }

  private void addColumnsWithDefaults(ShopTable table) {
    database.execute(
        "ALTER TABLE %s ADD currency text NOT NULL DEFAULT 'EUR', ADD priority integer DEFAULT 3"
            .formatted(table.sqlName()));
    workload.setInSomeRows(table, "currency", "NOK");
    workload.setInSomeRows(table, "priority", null);
  }

  private void assertKeysChangedWithoutTheirToastedValues() {
    for (ShopTable table : ShopTable.values()) {
      assertTrue(
          "No such change in " + table,
          debezium.hasPublished(
              event ->
                  event.destination().equals(table.topic())
                      && says(event, "__debezium_unavailable_value")
                      && event.headers().stream()
                          .anyMatch(header -> header.getKey().equals("__debezium.oldkey"))));
    }
  }

  private void snapshotAgainAfterLosingChanges() throws IOException {
    database.execute("INSERT INTO shop.customers (id, visits) VALUES (" + LOST_DELETE + ", 0)");
    debezium.awaitCaughtUp();
    debezium.close();
    database.execute("DELETE FROM shop.customers WHERE id = " + LOST_DELETE);
    for (ShopTable table : ShopTable.values()) {
      workload.insertAndUpdate(table, 15);
    }
    debezium = servers.register(new Debezium(postgres, database, publisher));
    debezium.startAndDuringSnapshot(() -> workload.change(100));
    debezium.awaitCaughtUp();
  }

  /** PostgreSQL gives each row its own value and logs none, so only a snapshot can bring them. */
  private void fillAColumnByAnIncrementalSnapshot() {
    database.execute("ALTER TABLE shop.orders ADD receipt uuid DEFAULT gen_random_uuid()");
    // Debezium learns of the column from the table's next change.
    workload.fill(ORDERS, 1);
    debezium.snapshotIncrementally(ORDERS, () -> workload.change(100));
    workload.change(50);
  }

  /** The job crashes on an event that changes nothing, and so cannot mend the damage to come. */
  private void endTheJob() {
    job.crashAfter(
        0,
        () ->
            database.execute(
                "UPDATE shop.customers SET visits = visits WHERE id = (SELECT min(id) FROM shop.customers)"));
  }

  private void assertDamageIsFound() {
    List<String> keys = database.query("SELECT id FROM shop.customers ORDER BY id LIMIT 2");
    writeToReplica(
        CUSTOMERS,
        YtMutation.update(Map.of("id", Integer.valueOf(keys.get(0)), "notes", "damaged")),
        YtMutation.delete(Map.of("id", Integer.valueOf(keys.get(1)))),
        YtMutation.update(Map.of("id", -1, "visits", 0)));
    assertThat(
        comparison.differences(),
        containsInAnyOrder(
            "CUSTOMERS " + keys.get(0) + " DIFFERENT [notes]",
            "CUSTOMERS " + keys.get(1) + " MISSING []",
            "CUSTOMERS -1 EXTRA []"));
  }

  private void writeToReplica(ShopTable table, YtMutation... mutations) {
    Local<List<YtMutation>> shared = new Local<>(List.of(mutations));
    Pipeline pipeline = Pipeline.create();
    pipeline
        .apply(GenerateSequence.from(0).to(mutations.length))
        .apply(
            YtSortedTableIO.<Long>write()
                .withConnection(yt)
                .to(table.replicaPath())
                .withMutationFn(index -> shared.get().get(index.intValue())));
    pipeline.run().waitUntilFinish();
  }

  /**
   * The sink holds rows back to fill its batches, even across checkpoints. So the first comparison
   * may come too early, and then finds more, or fails for lack of a column.
   */
  private void awaitDifferences(List<String> expected) {
    catchUp();
    Conditions.awaitPassing(
        () -> assertEquals(expected, comparison.differences()), job::assertRunning);
  }

  private void catchUp() {
    debezium.awaitCaughtUp();
    job.awaitCaughtUp(publisher);
  }

  private ReplicationJob startJob(String... flinkSettings) throws IOException {
    return new ReplicationJob(kafka, yt, folder.newFolder().toPath(), flinkSettings);
  }
}
