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

/** Counts events in four buckets, each event exactly once. */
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

    @Description("How many events to count. By default they come for ever, 100 a second")
    Long getEvents();

    void setEvents(Long events);

    @Description(
        "A file that holds the token, local or in a store such as gs://."
            + " By default the token comes from YT_TOKEN, YT_TOKEN_PATH or ~/.yt/token")
    String getTokenFile();

    void setTokenFile(String path);

    @Description("Whether --runId is given only later, to each job of a classic template")
    @Default.Boolean(false)
    boolean getNamedRuns();

    void setNamedRuns(boolean named);

    @Description("The id of this run. A repeat with the same id and events counts nothing twice")
    ValueProvider<String> getRunId();

    void setRunId(ValueProvider<String> id);
  }

  private CountEvents() {}

  public static void main(String[] args) {
    Options options = PipelineOptionsFactory.fromArgs(args).withValidation().as(Options.class);
    Pipeline pipeline = Pipeline.create(options);
    // Any source will do that replays after a restore, such as Kafka.
    GenerateSequence events =
        options.getEvents() == null
            ? GenerateSequence.from(0).withRate(100, Duration.standardSeconds(1))
            : GenerateSequence.from(0).to(options.getEvents());
    count(pipeline.apply("Events", events));
    pipeline.run();
  }

  static void count(PCollection<Long> events) {
    Options options = events.getPipeline().getOptions().as(Options.class);
    YtConnection cluster = YtConnection.fromOptions(options);
    String tokenFile = options.getTokenFile();
    YtSortedTableIO.Write<Long> write =
        YtSortedTableIO.<Long>write()
            .withConnection(
                tokenFile == null ? cluster : cluster.withTokenSupplier(() -> read(tokenFile)))
            .to(options.getTable())
            .withCreateIfNeeded(YtTableSpec.ofSchema(SCHEMA))
            .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
            .withAggregateColumns("events", "latest")
            .withMutationFn(
                n -> YtMutation.update(Map.of("bucket", n % 4, "events", 1, "latest", n)));
    boolean named = options.getNamedRuns() || options.getRunId().isAccessible();
    events.apply("Count", named ? write.withRunId(options.getRunId()) : write);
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
