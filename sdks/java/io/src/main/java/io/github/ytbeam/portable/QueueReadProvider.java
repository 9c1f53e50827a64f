package io.github.ytbeam.portable;

import static com.google.common.base.Preconditions.checkArgument;
import static io.github.ytbeam.portable.Option.choice;
import static io.github.ytbeam.portable.Option.duration;
import static io.github.ytbeam.portable.Option.optIn;
import static io.github.ytbeam.portable.Option.text;
import static java.util.Objects.requireNonNullElse;

import com.google.auto.service.AutoService;
import com.google.common.base.Splitter;
import io.github.ytbeam.queue.YtQueueIO;
import io.github.ytbeam.queue.YtQueueRead;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;

/** Offers the queue's source to other SDKs. */
@AutoService(SchemaTransformProvider.class)
@Internal
public final class QueueReadProvider extends Provider<YtQueueRead> {
  private static final String QUEUE = "queue";
  private static final String START = "start";
  private static final Pattern PARTITIONS = Pattern.compile("(\\d{1,9})(?: ?- ?(\\d{1,9}))?");
  private static final Schema.Field START_TIME =
      Option.field(
          "start_time",
          FieldType.STRING,
          "The time at which a new job starts, by start_time_pattern or as seconds since the"
              + " epoch.");
  private static final Schema.Field PATTERN =
      Option.field(
          "start_time_pattern",
          FieldType.STRING,
          "A pattern of Java's DateTimeFormatter, by default yyyy-MM-dd'T'HH:mm:ss.SSSXXX.");
  private static final List<Option<YtQueueRead>> OPTIONS =
      SharedOptions.ofRead(
          List.of(
              text(QUEUE, "The queue, as //path or cluster://path.", YtQueueRead::from),
              text(
                  "consumer",
                  "A registered consumer, which is advanced. It gives the start unless another"
                      + " option does.",
                  YtQueueRead::withConsumer),
              choice(
                  START,
                  "Where a new job starts.",
                  End.class,
                  (read, end) ->
                      end == End.EARLIEST ? read.startingAtEarliest() : read.startingAtLatest()),
              text(
                  "partitions",
                  "The tablets to read, such as 0-3,7, where a range includes both ends. By default"
                      + " all.",
                  QueueReadProvider::withPartitions),
              optIn(
                  "finite", "Ends after the rows that exist at the start.", YtQueueRead::asFinite),
              optIn(
                  "allow_gaps",
                  "Goes on without rows that were trimmed before they were read.",
                  YtQueueRead::allowingGaps),
              duration(
                  "tablet_refresh_period",
                  "How often to look for new tablets, by default {default}.",
                  YtQueueRead::withTabletRefreshPeriod),
              duration(
                  "poll_period",
                  "How long a tablet without new rows is left alone, by default {default}.",
                  YtQueueRead::withPollPeriod)));

  private enum End {
    EARLIEST,
    LATEST
  }

  public QueueReadProvider() {
    super(
        Names.ofSource(
            "yt_queue_read",
            "QueueReadProvider.Pull",
            "Reads the rows of a YTsaurus queue, with a partition for each tablet."),
        YtQueueIO.read(),
        OPTIONS,
        START_TIME,
        PATTERN);
  }

  @Override
  PCollectionRowTuple expand(Row configuration, PCollectionRowTuple input) {
    return output(input.getPipeline().apply("Read", read(configuration, input.getPipeline())));
  }

  private YtQueueRead read(Row configuration, Pipeline pipeline) {
    require(configuration, QUEUE);
    YtQueueRead read = configured(configuration, pipeline);
    checkArgument(
        configuration.getValue("consumer") == null
            || !Boolean.TRUE.equals(configuration.getBoolean("finite")),
        "Give either consumer or finite: only Java can tell a consumer when a batch job's work is"
            + " done");
    String time = configuration.getString(START_TIME.getName());
    String pattern = configuration.getString(PATTERN.getName());
    if (time == null) {
      checkArgument(pattern == null, "The option start_time_pattern needs a start_time");
      return read;
    }
    checkArgument(configuration.getValue(START) == null, "Give either start or start_time");
    return pattern == null ? read.startingAt(time) : read.startingAt(time, pattern);
  }

  private static YtQueueRead withPartitions(YtQueueRead all, String ranges) {
    YtQueueRead read = all;
    for (String range : Splitter.on(',').trimResults().split(ranges)) {
      Matcher ends = PARTITIONS.matcher(range);
      checkArgument(ends.matches(), "\"%s\" is neither a tablet nor a range such as 0-3", range);
      int last = Integer.parseInt(requireNonNullElse(ends.group(2), ends.group(1)));
      read = read.withPartitions(Integer.parseInt(ends.group(1)), last + 1);
    }
    return read;
  }
}
