package io.github.ytbeam.cli.load;

import io.github.ytbeam.batch.DeadLetters;
import io.github.ytbeam.changes.RecordJson;
import io.github.ytbeam.changes.YtChangeRecord;
import io.github.ytbeam.changes.YtDebeziumWrite;
import io.github.ytbeam.cli.wording.Wording;
import io.github.ytbeam.launch.RunnerLimits;
import io.github.ytbeam.metrics.MetricCatalog;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TupleTagList;
import org.jspecify.annotations.Nullable;

/**
 * Applies files of Debezium's records to a replica.
 *
 * @param deadLetters the file for bad lines, without which one fails the run
 */
public record Mirror(YtDebeziumWrite write, @Nullable Path deadLetters) {
  private static final TupleTag<YtChangeRecord> RECORDS = new TupleTag<>("records") {};
  private static final TupleTag<BadRecord> BAD_LINES = new TupleTag<>("badLines") {};

  public Totals run(Input input, PipelineOptions options, PrintStream progressOut)
      throws IOException, InterruptedException {
    LineJobs jobs = new LineJobs(input, options, deadLetters, progressOut, Wording.MIRROR);
    jobs.checkSetUp(lines -> parse(lines).get(RECORDS).apply("Write", write));
    return jobs.run(
        (lines, badLines, job) -> {
          PCollectionTuple parsed = parse(lines);
          badLines.addErrorCollection(parsed.get(BAD_LINES));
          return parsed
              .get(RECORDS)
              .apply("Write", write.withoutValidation().withErrorHandler(badLines))
              .getCommits();
        });
  }

  private static PCollectionTuple parse(PCollection<Line> lines) {
    PCollectionTuple parsed =
        lines.apply(
            "Parse", ParDo.of(new ParseFn()).withOutputTags(RECORDS, TupleTagList.of(BAD_LINES)));
    parsed.get(BAD_LINES).setCoder(BadRecord.getCoder(lines.getPipeline()));
    return parsed;
  }

  private static final class ParseFn extends DoFn<Line, YtChangeRecord> {
    private static final long serialVersionUID = 1L;

    @ProcessElement
    public void processElement(@Element Line line, MultiOutputReceiver out) {
      YtChangeRecord record;
      try {
        record = RecordJson.parse(JsonLine.parse(line));
      } catch (IllegalArgumentException e) {
        MetricCatalog.ROWS_REJECTED.inc();
        out.get(BAD_LINES)
            .output(new DeadLetters(RunnerLimits.NONE).ofElement(line, Line.CODER, e));
        return;
      }
      out.get(RECORDS).output(record);
    }
  }
}
