package io.github.ytbeam.it.postgres;

import static java.util.stream.Collectors.joining;

import java.util.Properties;
import java.util.stream.Stream;

/** How the test configures Debezium. */
final class DebeziumSettings {
  static final String SLOT = "replica";
  static final String SIGNAL_TABLE = "public.debezium_signal";
  static final String NOTIFICATION_TOPIC = ShopTable.TOPIC_PREFIX + ".notifications";

  private DebeziumSettings() {}

  static Properties of(PostgresServer postgres) {
    Properties settings = asAUserWould(postgres);
    // Each engine starts without offsets, and so with a snapshot.
    settings.setProperty(
        "offset.storage", "org.apache.kafka.connect.storage.MemoryOffsetBackingStore");
    // The queue is smaller than a table and a chunk, so a snapshot stops when its consumer does.
    settings.setProperty("max.batch.size", "16");
    settings.setProperty("max.queue.size", "32");
    settings.setProperty("incremental.snapshot.chunk.size", "80");
    settings.setProperty("poll.interval.ms", "10");
    // This is how the test learns that an incremental snapshot has ended.
    settings.setProperty("notification.enabled.channels", "sink");
    settings.setProperty("notification.sink.topic.name", NOTIFICATION_TOPIC);
    return settings;
  }

  private static Properties asAUserWould(PostgresServer postgres) {
    Properties settings = new Properties();
    settings.setProperty("name", "shop");
    settings.setProperty("connector.class", "io.debezium.connector.postgresql.PostgresConnector");
    settings.setProperty("database.hostname", Loopback.HOST);
    settings.setProperty("database.port", Integer.toString(postgres.port()));
    settings.setProperty("database.user", PostgresServer.USER);
    settings.setProperty("database.dbname", PostgresServer.DATABASE);
    settings.setProperty("plugin.name", "pgoutput");
    settings.setProperty("slot.name", SLOT);
    settings.setProperty("topic.prefix", ShopTable.TOPIC_PREFIX);
    settings.setProperty(
        "table.include.list",
        Stream.of(ShopTable.values()).map(ShopTable::sqlName).collect(joining(",")));
    settings.setProperty("signal.data.collection", SIGNAL_TABLE);
    // By default, truncations are left out.
    settings.setProperty("skipped.operations", "none");
    settings.setProperty("converter.schemas.enable", "true");
    // By default, a null arrives as its column's default.
    settings.setProperty("converter.replace.null.with.default", "false");
    return settings;
  }
}
