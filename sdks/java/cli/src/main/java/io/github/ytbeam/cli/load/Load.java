package io.github.ytbeam.cli.load;

import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtCommit;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.values.PCollection;
import org.jspecify.annotations.Nullable;

/** Loads JSON Lines files through the sink. */
public final class Load {

  private final LoadedTable table;
  private final YtSortedTableIO.Write<Line> write;
  private final @Nullable Path deadLetters;
  private final @Nullable LoadRun run;

  /**
   * Prepares a load. Without a file for dead letters, a bad line fails it. Only an exactly-once
   * load has a run.
   */
  public Load(
      LoadedTable table,
      YtSortedTableIO.Write<Line> write,
      LineToMutation toMutation,
      @Nullable Path deadLetters,
      @Nullable LoadRun run) {
    this.table = table;
    this.write = write.withMutationFn(toMutation);
    this.deadLetters = deadLetters;
    this.run = run;
  }

  public Totals run(Input input, PipelineOptions options, PrintStream progressOut)
      throws IOException, InterruptedException {
    LineJobs jobs = new LineJobs(input, options, deadLetters, progressOut);
    jobs.checkSetUp(lines -> lines.apply("Write", run == null ? write : write.withRunId(run.id())));
    Optional<Yson> tableId = table.id();
    if (run != null) {
      run.begin(table);
      progressOut.printf("If this load fails, repeat it with --runId=%s to finish it%n", run.id());
    }
    Totals totals =
        jobs.run(
            new LineJobs.Sink() {
              @Override
              public PCollection<YtCommit> apply(
                  PCollection<Line> lines, ErrorHandler<BadRecord, ?> badLines, int job) {
                return lines.apply("Write", writeOf(job).withErrorHandler(badLines)).getCommits();
              }

              @Override
              public void afterJob() throws IOException, InterruptedException {
                if (!table.id().equals(tableId)) {
                  throw new LoadException(
                      table.path()
                          + " was replaced during the load, and lacks its earlier lines; load the"
                          + " file again");
                }
              }
            });
    if (run != null) {
      run.finish(table);
    }
    return totals;
  }

  private YtSortedTableIO.Write<Line> writeOf(int job) {
    return (run == null ? write : write.withRunId(run.idOfJob(job))).withoutValidation();
  }
}
