package io.github.ytbeam.it.postgres;

import static org.junit.Assert.assertEquals;

import java.io.Closeable;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;

/** Kafka's own server in this JVM, as a cluster of one node. */
final class KafkaBroker implements Closeable {
  private final String address = Loopback.HOST + ":" + Loopback.freePort();
  private final KafkaRaftServer server;

  KafkaBroker(Path folder) throws IOException {
    String controller = Loopback.HOST + ":" + Loopback.freePort();
    Properties settings = new Properties();
    settings.setProperty("node.id", "1");
    settings.setProperty("process.roles", "broker,controller");
    settings.setProperty("listeners", "PLAINTEXT://" + address + ",CONTROLLER://" + controller);
    settings.setProperty("controller.listener.names", "CONTROLLER");
    settings.setProperty("controller.quorum.voters", "1@" + controller);
    settings.setProperty("log.dirs", folder.resolve("logs").toString());
    settings.setProperty("log.cleaner.enable", "false");
    settings.setProperty("offsets.topic.replication.factor", "1");
    settings.setProperty("offsets.topic.num.partitions", "1");
    // On a busy machine, a late heartbeat must not take the only broker out of service.
    settings.setProperty("broker.session.timeout.ms", "" + Conditions.PATIENCE.toMillis());
    formatStorage(settings, folder.resolve("server.properties"));
    server = new KafkaRaftServer(KafkaConfig.fromProps(settings), Time.SYSTEM);
    server.startup();
  }

  String address() {
    return address;
  }

  /** Gives each topic one partition. */
  void createTopics(List<String> names) throws ExecutionException, InterruptedException {
    try (Admin admin = Admin.create(Map.<String, Object>of("bootstrap.servers", address))) {
      admin
          .createTopics(names.stream().map(name -> new NewTopic(name, 1, (short) 1)).toList())
          .all()
          .get();
    }
  }

  @Override
  public void close() {
    server.shutdown();
    server.awaitShutdown();
  }

  private static void formatStorage(Properties settings, Path file) throws IOException {
    try (Writer writer = Files.newBufferedWriter(file)) {
      settings.store(writer, null);
    }
    String[] arguments = {"format", "--config=" + file, "--cluster-id=" + Uuid.randomUuid()};
    assertEquals(0, StorageTool.execute(arguments, System.out));
  }
}
