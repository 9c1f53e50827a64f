package io.github.ytbeam.it.postgres;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertThrows;

import com.google.common.base.Throwables;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.changes.YtChangeRecord;
import io.github.ytbeam.changes.YtChangesIO;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.runners.flink.FlinkRunner;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.NullableCoder;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.io.kafka.KafkaRecord;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.joda.time.Duration;

/** A stream from Kafka to the replica, on embedded Flink. It runs until it is crashed. */
final class ReplicationJob {
  /** Flink listens on every interface unless told otherwise. */
  private static final List<String> ON_LOOPBACK =
      List.of(
          "jobmanager.bind-host: " + Loopback.HOST,
          "rest.address: " + Loopback.HOST,
          "rest.bind-address: " + Loopback.HOST,
          "taskmanager.bind-host: " + Loopback.HOST,
          "taskmanager.host: " + Loopback.HOST);

  private final Tripwire tripwire = new Tripwire();
  private final Checkpoints checkpoints;
  private final CompletableFuture<Void> end;

  ReplicationJob(KafkaBroker kafka, YtConnection yt, Path folder, String... flinkSettings)
      throws IOException {
    checkpoints = new Checkpoints(Files.createDirectory(folder.resolve("checkpoints")));
    List<String> settings = new ArrayList<>(ON_LOOPBACK);
    settings.addAll(checkpoints.settingsToRetain());
    settings.addAll(List.of(flinkSettings));
    Files.write(folder.resolve("config.yaml"), settings);

    Pipeline pipeline = Pipeline.create(options(folder));
    replicate(pipeline, kafka, yt, new Local<>(tripwire));
    end =
        CompletableFuture.runAsync(
            () -> pipeline.run().waitUntilFinish(), task -> new Thread(task, "job").start());
  }

  Checkpoints checkpoints() {
    return checkpoints;
  }

  /** Returns the offset at which this job began to read a topic. */
  long firstOffset(String topic) {
    return tripwire.firstOffset(topic);
  }

  /** Waits for a checkpoint that holds all that has been published. */
  void awaitCaughtUp(KafkaPublisher publisher) {
    for (String topic : ShopTable.topics()) {
      await(
          "it has read " + topic, () -> tripwire.lastOffset(topic) == publisher.lastOffset(topic));
    }
    // The next checkpoint may have begun before the last record.
    long before = checkpoints.count();
    await("two more checkpoints are complete", () -> checkpoints.count() >= before + 2);
  }

  /** Ends the job after some records, of which the changes must make more. */
  void crashAfter(int records, Runnable changes) {
    tripwire.crashAfter(records);
    changes.run();
    Exception failure =
        assertThrows(
            ExecutionException.class,
            () -> end.get(Conditions.PATIENCE.toSeconds(), TimeUnit.SECONDS));
    assertThat(Throwables.getStackTraceAsString(failure), containsString(Tripwire.CRASH));
  }

  /** Throws the cause if the job has failed. */
  void assertRunning() {
    end.getNow(null);
  }

  private void await(String what, BooleanSupplier condition) {
    Conditions.await(
        what,
        () -> {
          assertRunning();
          return condition.getAsBoolean();
        });
  }

  /** The job has no consumer group, so only a checkpoint can tell it where to go on. */
  private static void replicate(
      Pipeline pipeline, KafkaBroker kafka, YtConnection yt, Local<Tripwire> tripwire) {
    pipeline
        .apply(
            KafkaIO.<byte[], byte[]>read()
                .withBootstrapServers(kafka.address())
                .withTopics(ShopTable.topics())
                // A truncation has no key, and a tombstone no value.
                .withKeyDeserializerAndCoder(
                    ByteArrayDeserializer.class, NullableCoder.of(ByteArrayCoder.of()))
                .withValueDeserializerAndCoder(
                    ByteArrayDeserializer.class, NullableCoder.of(ByteArrayCoder.of()))
                .withConsumerConfigUpdates(Map.of("auto.offset.reset", "earliest")))
        .apply(
            MapElements.into(TypeDescriptor.of(YtChangeRecord.class))
                .via(
                    record -> {
                      tripwire.get().pass(record.getTopic(), record.getOffset());
                      return toChange(record);
                    }))
        .apply(
            YtChangesIO.fromDebezium()
                .withConnection(yt)
                .to(ShopTable.REPLICA_ROOT)
                // Changes of key conflict with other batches, and by default each then waits for
                // seconds.
                .withBackoffDuration(Duration.millis(50)));
  }

  private static YtChangeRecord toChange(KafkaRecord<byte[], byte[]> record) {
    YtChangeRecord change =
        YtChangeRecord.of(
            record.getPartition(),
            record.getOffset(),
            record.getKV().getKey(),
            record.getKV().getValue());
    for (Header header : record.getHeaders()) {
      change = change.withHeader(header.key(), header.value());
    }
    return change;
  }

  private static FlinkPipelineOptions options(Path configuration) {
    FlinkPipelineOptions options = PipelineOptionsFactory.as(FlinkPipelineOptions.class);
    options.setRunner(FlinkRunner.class);
    options.setFlinkMaster("[local]");
    options.setFlinkConfDir(configuration.toString());
    options.setStreaming(true);
    options.setParallelism(2);
    options.setCheckpointingInterval(300L);
    options.setNumberOfExecutionRetries(0);
    return options;
  }
}
