package com.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.sorted.model.YtTableSpec;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.options.Default;
import org.apache.beam.sdk.options.Description;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.options.Validation;
import org.apache.beam.sdk.options.ValueProvider;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;

/** Counts an endless stream of events in four buckets, each event exactly once. */
public final class CountEvents {
  private static final String SCHEMA =
      """
      [{name=bucket; type=int64; sort_order=ascending};
       {name=events; type=int64; aggregate=sum};
       {name=latest; type=int64; aggregate=max}]
      """;

  /** The job's own options. The cluster comes from {@code --ytProxy}. */
  public interface Options extends PipelineOptions {
    @Description("The table, which is created if it is missing")
    @Validation.Required
    String getTable();

    void setTable(String table);

    @Description("A file that holds the token, local or in a store such as gs://")
    @Validation.Required
    String getTokenFile();

    void setTokenFile(String path);

    @Description("Whether each launch names its run with --runId, as a classic template must")
    @Default.Boolean(false)
    boolean getNamedRuns();

    void setNamedRuns(boolean named);

    @Description("The id of this run, new for each launch")
    ValueProvider<String> getRunId();

    void setRunId(ValueProvider<String> id);
  }

  private CountEvents() {}

  public static void main(String[] args) {
    Pipeline pipeline =
        Pipeline.create(PipelineOptionsFactory.fromArgs(args).withValidation().as(Options.class));
    // Any source will do that replays after a restore, such as Kafka.
    count(
        pipeline.apply(
            "Events", GenerateSequence.from(0).withRate(100, Duration.standardSeconds(1))));
    pipeline.run();
  }

  static void count(PCollection<Long> events) {
    Options options = events.getPipeline().getOptions().as(Options.class);
    String tokenFile = options.getTokenFile();
    YtSortedTableIO.Write<Long> write =
        YtSortedTableIO.<Long>write()
            .withConnection(
                YtConnection.fromOptions(options).withTokenSupplier(() -> read(tokenFile)))
            .to(options.getTable())
            .withCreateIfNeeded(YtTableSpec.ofSchema(SCHEMA))
            .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
            .withAggregateColumns("events", "latest")
            .withMutationFn(
                n -> YtMutation.update(Map.of("bucket", n % 4, "events", 1, "latest", n)));
    events.apply("Count", options.getNamedRuns() ? write.withRunId(options.getRunId()) : write);
  }

  private static String read(String path) {
    try (InputStream in =
        Channels.newInputStream(FileSystems.open(FileSystems.matchNewResource(path, false)))) {
      return new String(in.readAllBytes(), UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
