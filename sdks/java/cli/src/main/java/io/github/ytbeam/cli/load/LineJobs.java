package io.github.ytbeam.cli.load;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Lists;
import io.github.ytbeam.cli.wording.Wording;
import io.github.ytbeam.sorted.model.YtCommit;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.beam.runners.direct.DirectRunner;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.runners.TransformHierarchy;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler.BadRecordErrorHandler;
import org.apache.beam.sdk.values.PCollection;
import org.jspecify.annotations.Nullable;

/**
 * Runs the jobs that take an input through a sink.
 *
 * @param deadLetters the file for bad lines, without which one fails the run
 */
record LineJobs(
    Input input,
    PipelineOptions options,
    @Nullable Path deadLetters,
    PrintStream progressOut,
    Wording wording) {
  // DirectRunner keeps a job's data on the heap, so it gets a large input as a series of jobs.
  private static final int SEGMENTS_PER_DIRECT_JOB = (16 << 20) / Input.SEGMENT_BYTES;

  /** What becomes of the lines. */
  interface Sink {
    /** Applies the sink to the lines of one job, whose number counts from 0. */
    PCollection<YtCommit> apply(
        PCollection<Line> lines, ErrorHandler<BadRecord, ?> badLines, int job)
        throws IOException, InterruptedException;

    default void afterJob() throws IOException, InterruptedException {}
  }

  /**
   * Runs a sink's launch checks once, before the old dead letters go. The jobs skip them, so that
   * an outage between two jobs is waited out like any other.
   */
  void checkSetUp(Consumer<PCollection<Line>> sink) throws IOException {
    checkArgument(
        deadLetters == null || !input.includes(deadLetters),
        "--deadLetters names the input, %s; give it a file of its own",
        deadLetters);
    Pipeline pipeline = Pipeline.create(options);
    sink.accept(pipeline.apply(Create.empty(Line.CODER)));
    pipeline.traverseTopologically(
        new Pipeline.PipelineVisitor.Defaults() {
          @Override
          public CompositeBehavior enterCompositeTransform(TransformHierarchy.Node step) {
            PTransform<?, ?> transform = step.getTransform();
            if (transform != null) {
              transform.validate(options, step.getInputs(), step.getOutputs());
            }
            return CompositeBehavior.ENTER_TRANSFORM;
          }
        });
  }

  int segmentsPerJob() {
    int all = Math.max(1, input.segments().size());
    return options.getRunner() == DirectRunner.class ? Math.min(all, SEGMENTS_PER_DIRECT_JOB) : all;
  }

  Totals run(Sink sink) throws IOException, InterruptedException {
    return run(List.of(sink));
  }

  /** Takes each stretch of the input through all the sinks in turn, with a job for each. */
  Totals run(List<? extends Sink> sinks) throws IOException, InterruptedException {
    if (deadLetters != null) {
      Files.write(deadLetters, new byte[0]);
    }
    progressOut.printf(
        "Loading %s line%s from %s%n", input.lines(), input.lines() == 1 ? "" : "s", input);
    Totals totals = Totals.ZERO;
    try (Progress progress = new Progress(progressOut)) {
      List<List<Segment>> jobs = Lists.partition(input.segments(), segmentsPerJob());
      for (int job = 0; job < jobs.size(); job++) {
        for (Sink sink : sinks) {
          totals = totals.plus(runJob(sink, job, jobs.get(job), progress.id()));
          sink.afterJob();
        }
      }
    }
    return totals;
  }

  private PipelineResult runJob(Sink sink, int number, List<Segment> segments, UUID progress)
      throws IOException, InterruptedException {
    Pipeline pipeline = Pipeline.create(options);
    try (BadRecordErrorHandler<?> badLines =
        pipeline.registerBadRecordErrorHandler(new HandleBadLines(deadLetters, wording))) {
      PCollection<Line> lines =
          pipeline
              .apply("Segments", Create.of(segments).withCoder(SerializableCoder.of(Segment.class)))
              .apply("ReadLines", ParDo.of(new ReadLinesFn(progress)))
              .setCoder(Line.CODER);
      sink.apply(lines, badLines, number)
          .apply("ShowProgress", ParDo.of(new ShowProgressFn(progress)));
    }
    PipelineResult job = pipeline.run();
    PipelineResult.State state = job.waitUntilFinish();
    if (state != PipelineResult.State.DONE) {
      throw new LoadException("The job ended in the state " + state);
    }
    return job;
  }

  private static final class ReadLinesFn extends DoFn<Segment, Line> {
    private static final long serialVersionUID = 1L;

    private final UUID progress;

    private ReadLinesFn(UUID progress) {
      this.progress = progress;
    }

    @ProcessElement
    public void processElement(@Element Segment segment, OutputReceiver<Line> out)
        throws IOException {
      List<Line> lines = segment.read();
      lines.forEach(out::output);
      Progress.find(progress).ifPresent(shown -> shown.addRead(lines.size()));
    }
  }

  private static final class ShowProgressFn extends DoFn<YtCommit, Void> {
    private static final long serialVersionUID = 1L;

    private final UUID progress;

    private ShowProgressFn(UUID progress) {
      this.progress = progress;
    }

    @ProcessElement
    public void processElement(@Element YtCommit commit) {
      Progress.find(progress).ifPresent(shown -> shown.addWritten(commit.getWritten()));
    }
  }
}
