package io.github.ytbeam.cli.load;

import static java.util.Objects.requireNonNull;

import io.github.ytbeam.cli.load.MergeLines.Part;
import io.github.ytbeam.cli.wording.Wording;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonText;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtCommit;
import io.github.ytbeam.sorted.model.YtTableSpec;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler.BadRecordErrorHandler;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.jspecify.annotations.Nullable;

/** Loads JSON Lines files through the sink, with the effect of applying the lines in order. */
public final class Load {
  private final LoadedTable table;
  private final YtSortedTableIO.Write<Line> write;
  private final LineRules rules;
  private final @Nullable Path deadLetters;
  private final @Nullable LoadRun run;
  private final Wording wording;

  /**
   * Prepares a load. Without a file for dead letters, a bad line fails it. Only an exactly-once
   * load has a run.
   */
  public Load(
      LoadedTable table,
      YtSortedTableIO.Write<Line> write,
      LineRules rules,
      @Nullable Path deadLetters,
      @Nullable LoadRun run,
      Wording wording) {
    this.table = table;
    this.write = write.withMutationFn(rules.toMutation());
    this.rules = rules;
    this.deadLetters = deadLetters;
    this.run = run;
    this.wording = wording;
  }

  public Totals run(Input input, PipelineOptions options, PrintStream progressOut)
      throws IOException, InterruptedException {
    LineJobs jobs = new LineJobs(input, options, deadLetters, progressOut, wording);
    jobs.checkSetUp(lines -> lines.apply("Write", writeToCheck()));
    // The jobs may not create it, for a table that is removed meanwhile has lost lines.
    table.createIfMissing();
    Optional<Yson> tableId = table.id();
    LineKeys.Spec keys = new LineKeys.Spec(table.richPath(), YsonText.write(table.schema()), rules);
    if (run != null) {
      run.begin(table);
      progressOut.printf("If this load fails, repeat it with --runId=%s to finish it%n", run.id());
    }
    List<Part> parts =
        rules.deletesGoFirst()
            ? List.of(Part.UP_TO_LAST_DELETE, Part.AFTER_LAST_DELETE)
            : List.of(Part.ALL);
    Totals totals =
        jobs.run(
            parts.stream()
                .map(part -> new PartSink(keys, part, jobs.segmentsPerJob(), tableId))
                .toList());
    if (run != null) {
      run.finish(table);
    }
    return totals;
  }

  private YtSortedTableIO.Write<Line> writeToCheck() {
    YtSortedTableIO.Write<Line> named = run == null ? write : write.withRunId(run.id());
    Yson schema = table.schemaIfMissing();
    return schema == null
        ? named
        : named.withCreateIfNeeded(YtTableSpec.ofSchema(YsonText.write(schema)));
  }

  /** Makes an error handler's records available to further steps. */
  private static final class PassOn
      extends PTransform<PCollection<BadRecord>, PCollection<BadRecord>> {
    private static final long serialVersionUID = 1L;

    @Override
    public PCollection<BadRecord> expand(PCollection<BadRecord> records) {
      return PCollectionList.of(records).apply(Flatten.pCollections());
    }
  }

  /** Writes one part of each key's lines. */
  private final class PartSink implements LineJobs.Sink {
    private final LineKeys.Spec keys;
    private final Part part;
    private final int buckets;
    private final Optional<Yson> tableId;

    private PartSink(LineKeys.Spec keys, Part part, int buckets, Optional<Yson> tableId) {
      this.keys = keys;
      this.part = part;
      this.buckets = buckets;
      this.tableId = tableId;
    }

    @Override
    public PCollection<YtCommit> apply(
        PCollection<Line> lines, ErrorHandler<BadRecord, ?> badLines, int job) {
      YtSortedTableIO.Write<Line> sink =
          (run == null ? write : write.withRunId(run.idOfJob(job, part))).withoutValidation();
      if (!rules.orderMatters()) {
        return lines.apply("Write", sink.withErrorHandler(badLines)).getCommits();
      }
      PCollectionTuple merged = lines.apply("MergeLines", new MergeLines(keys, part, buckets));
      badLines.addErrorCollection(merged.get(MergeLines.BAD_LINES));
      BadRecordErrorHandler<PCollection<BadRecord>> refused =
          lines.getPipeline().registerBadRecordErrorHandler(new PassOn());
      PCollection<YtCommit> commits;
      try (refused) {
        commits =
            merged
                .get(MergeLines.LINES)
                .apply("Write", sink.withErrorHandler(refused))
                .getCommits();
      }
      PCollection<BadRecord> refusals = requireNonNull(refused.getOutput());
      RefusedMerges.count(keys, merged.get(MergeLines.MERGED_KEYS), refusals);
      badLines.addErrorCollection(refusals);
      return commits;
    }

    @Override
    public void afterJob() throws IOException, InterruptedException {
      if (!table.id().equals(tableId)) {
        throw new LoadException(
            table.path()
                + " was replaced during the load, and lacks its earlier lines; load the file"
                + " again");
      }
    }
  }
}
