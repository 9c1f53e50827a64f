package io.github.ytbeam.it.queue;

import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.queue.YtQueueCommit;
import io.github.ytbeam.queue.YtQueueWrite;
import io.github.ytbeam.statictable.YtStaticTableIO;
import io.github.ytbeam.statictable.YtWrittenTable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.TextIO;
import org.apache.beam.sdk.schemas.transforms.Group;
import org.apache.beam.sdk.schemas.transforms.Join;
import org.apache.beam.sdk.schemas.transforms.Select;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.ToString;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.transforms.Wait;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** What the consumer of a finite read waits for, and what the launch refuses. */
public class AwaitedWorkTest extends ConsumerFixture {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void aSinkThatOnlySignalsOrFeedsASideInputIsRefused() {
    assertRefusedAtLaunch(
        () ->
            pipeline.apply(
                consuming.advancingAfter(
                    rows ->
                        rows.apply(Wait.on(rows.apply("Copy", copy()).getCommits()))
                            .setRowSchema(rows.getSchema()))),
        "without waiting for [YtQueueRead/Work/Copy]");
    assertRefusedAtLaunch(
        () ->
            pipeline.apply(
                consuming.advancingAfter(
                    rows ->
                        rows.apply(
                                ParDo.of(new PassFn())
                                    .withSideInputs(
                                        rows.apply("Copy", copy())
                                            .getCommits()
                                            .apply(View.asIterable())))
                            .setRowSchema(rows.getSchema()))),
        "without waiting for [YtQueueRead/Work/Copy]");
  }

  @Test
  public void viewsOfTheRowsAreTaken() {
    add(0, 0, 10);
    List<Row> seen =
        outputOf(
            rows ->
                rows.apply(
                        ParDo.of(new PassFn())
                            .withSideInputs(
                                rows.apply(View.asList()),
                                rows.apply(
                                    Combine.globally(Count.<Row>combineFn()).asSingletonView())))
                    .setRowSchema(rows.getSchema()));

    Events.assertRead(seen, 0, 10);
    assertEquals(10, (long) offsets().get(0));
  }

  @Test
  public void aJoinOfTheRowsWithTheirAggregateIsTaken() {
    add(0, 0, 10);
    List<Row> seen =
        outputOf(
            rows ->
                rows.apply(
                    Join.<Row, Row>innerJoin(
                            rows.apply(
                                    Group.<Row>byFieldNames("user")
                                        .aggregateField("n", Count.combineFn(), "views"))
                                .apply(Select.fieldNames("key.user", "value.views")))
                        .using("user")));

    assertEquals(10, seen.size());
    assertEquals(10, (long) offsets().get(0));
  }

  @Test
  public void aFileSinkIsTakenInEachLaunch() throws IOException {
    pipeline.apply(
        consuming.advancingAfter(
            rows ->
                rows.apply(
                        MapElements.into(TypeDescriptors.strings())
                            .via(row -> row.getInt64("n").toString()))
                    .apply(TextIO.write().to(folder.getRoot() + "/rows").withOutputFilenames())
                    .getPerDestinationOutputFilenames()));

    for (long from : List.of(0L, 10L, 20L)) {
      add(0, from, from + 10);
      pipeline.run().waitUntilFinish();
      List<String> lines = new ArrayList<>();
      for (File shard : folder.getRoot().listFiles(File::isFile)) {
        lines.addAll(Files.readAllLines(shard.toPath()));
        Files.delete(shard.toPath());
      }
      assertEquals(
          Events.numbers(from, from + 10), lines.stream().map(Long::valueOf).sorted().toList());
      assertEquals(from + 10, (long) offsets().get(0));
    }
  }

  @Test
  public void aNamedRunRefusesSinksThatWouldWriteARepeatAgain() {
    assertRefusedAtLaunch(
        () ->
            pipeline.apply(
                consuming
                    .withRunId("monday")
                    .advancingAfter(
                        rows ->
                            PCollectionList.of(
                                    rows.apply("Copy", copy())
                                        .getCommits()
                                        .apply("Commits", ToString.elements()))
                                .and(
                                    rows.apply("Append", archive())
                                        .getTables()
                                        .apply("Appended", ToString.elements()))
                                .and(
                                    rows.apply(
                                            "Replace",
                                            archive()
                                                .to(rooted("//tmp/other"))
                                                .withWriteMode(YtStaticTableIO.WriteMode.REPLACE))
                                        .getTables()
                                        .apply("Replaced", ToString.elements()))
                                .apply(Flatten.pCollections()))),
        "which [YtQueueRead/Work/Append, YtQueueRead/Work/Copy] would write again");
  }

  @Test
  public void aStepThatTheConsumerWouldNotWaitForIsRefused() {
    assertRefusedAtLaunch(
        () ->
            pipeline.apply(
                consuming.advancingAfter(
                    rows -> {
                      rows.apply("Forgotten", archive().to(rooted("//tmp/other")));
                      return rows.apply(archive()).getTables();
                    })),
        "without waiting for [YtQueueRead/Work/Forgotten]");
    assertRefusedAtLaunch(
        () -> {
          try (ErrorHandler.BadRecordErrorHandler<?> handler =
              pipeline.registerBadRecordErrorHandler(new Collector<>())) {
            pipeline.apply(archiving(archive().withErrorHandler(handler)));
          }
        },
        "close every error handler inside advancingAfter()");
  }

  @Test
  public void theConsumerWaitsForAllTheOutputsThatAreFlattened() {
    add(0, 0, 100);
    YtQueueWrite<Row> copy = copy().withRunId("monday").withBackoffDuration(Duration.millis(10));
    Function<YtQueueWrite<Row>, PTransform<PBegin, PCollection<String>>> job =
        write -> consuming.withRunId("monday").advancingAfter(rows -> copyAndArchive(rows, write));

    pipeline = Pipeline.create(Mode.FLINK_BATCH.options());
    pipeline.apply(job.apply(copy.withMaxRetryDuration(Duration.standardSeconds(2))));
    try (YtFault.Handle refused = emulator().inject(YtFault.refuseRow(COPY, row -> true, 105))) {
      failure();
      assertThat(refused.hits(), greaterThan(0));
    }
    assertEquals(Map.of(), offsets());

    pipeline = Pipeline.create(Mode.FLINK_BATCH.options());
    pipeline.apply(job.apply(copy));
    run();
    assertArchivedAndConsumed(100);
    assertEquals(Events.numbers(0, 100), numbersIn(COPY));
  }

  private List<Row> outputOf(Function<PCollection<Row>, PCollection<Row>> work) {
    return rowsOf(consuming.advancingAfter(work));
  }

  private PCollection<String> copyAndArchive(PCollection<Row> rows, YtQueueWrite<Row> copy) {
    ErrorHandler.BadRecordErrorHandler<PCollection<Long>> handler =
        pipeline.registerBadRecordErrorHandler(Count.globally());
    PCollection<YtQueueCommit> commits = rows.apply(copy.withErrorHandler(handler)).getCommits();
    PCollection<YtWrittenTable> tables = rows.apply(archive().withRunId("monday")).getTables();
    handler.close();
    return PCollectionList.of(commits.apply("Commits", ToString.elements()))
        .and(tables.apply("Tables", ToString.elements()))
        .and(handler.getOutput().apply("BadRows", ToString.elements()))
        .apply(Flatten.pCollections());
  }

  private static final class PassFn extends DoFn<Row, Row> {
    private static final long serialVersionUID = 1L;

    @ProcessElement
    public void processElement(@Element Row row, OutputReceiver<Row> out) {
      out.output(row);
    }
  }
}
