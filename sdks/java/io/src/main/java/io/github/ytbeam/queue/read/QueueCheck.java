package io.github.ytbeam.queue.read;

import com.google.common.collect.Range;
import io.github.ytbeam.client.SystemColumns;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.launch.RunnerProfile;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.source.Projection;
import io.github.ytbeam.source.ReadCheck;
import io.github.ytbeam.source.RowShape;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.options.PipelineOptions;

/** Finds the mistakes in a read's set-up before the job starts. */
record QueueCheck(QueueRead read, ReadCheck check) {

  /** Returns the schema of the rows, or throws one message that lists the mistakes. */
  RowShape shape(PipelineOptions options) {
    boolean isNewJob = !RunnerProfile.of(options).mayRestore(/* stream= */ true);
    return check.shapeOf(
        List.of(read.source()),
        QueueClient::new,
        (clients, problems) -> inspect(clients.get(0), isNewJob, problems));
  }

  static Optional<String> startProblem(Start start, QueueState queue) {
    return start.kind() == Start.Kind.TIME && !queue.hasTimestamps()
        ? Optional.of(
            "A start time needs the column $timestamp in the queue's schema; add it, or start elsewhere")
        : Optional.empty();
  }

  /** Refuses a finite read of no tablet, which would look like an empty queue. A stream waits. */
  static Optional<String> partitionProblem(QueueRead read, QueueState queue) {
    return read.finite() && !read.partitions().intersects(Range.closed(0, queue.tablets() - 1))
        ? Optional.of(
            OptionName.PARTITIONS + " names none of the queue's " + queue.tablets() + " tablets")
        : Optional.empty();
  }

  private TableSchema inspect(QueueClient client, boolean isNewJob, List<String> problems)
      throws IOException, InterruptedException {
    QueueState queue = client.describe();
    startProblem(read.start(), queue).ifPresent(problems::add);
    partitionProblem(read, queue).ifPresent(problems::add);
    String consumer = read.consumer();
    if (consumer != null) {
      problems.addAll(client.ask(yt -> new QueueConsumer(yt, consumer, queue.path()).problems()));
      if (isNewJob && problems.isEmpty() && read.start().kind() == Start.Kind.CONSUMER) {
        new ConsumerRecord(read, client, queue).checkIsBehindTheWork();
      }
    }
    Projection wanted = check.projection();
    return wanted.columns().isEmpty() && wanted.schema() == null
        ? SystemColumns.without(queue.columns())
        : queue.columns();
  }
}
