package io.github.ytbeam.it.write;

import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.hasSize;
import static org.junit.Assert.assertEquals;
import static org.junit.Assume.assumeTrue;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.YtOptions;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.queue.YtQueueIO;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtCommit;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.statictable.YtStaticTableIO;
import io.github.ytbeam.statictable.YtStaticWrite;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.RowCoder;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.GroupIntoBatches;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Redistribute;
import org.apache.beam.sdk.transforms.Values;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.util.ReleaseInfo;
import org.apache.beam.sdk.values.OutputBuilder;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.junit.Before;
import org.junit.Test;

/** Elements that carry Beam's {@code ValueKind}, which only the newer of the tested Beams has. */
public class ValueKindsTest extends SinkTest {
  private static final String TABLE = rooted("//tmp/t");
  private static final Schema ROW = Schema.builder().addInt64Field("id").addInt64Field("n").build();
  private static final List<String> KINDS =
      List.of("INSERT", "UPDATE_BEFORE", "UPDATE_AFTER", "DELETE");

  public ValueKindsTest() {
    super(Mode.DIRECT_BATCH);
  }

  @Before
  public void createTable() {
    assumeTrue(!ReleaseInfo.getReleaseInfo().getVersion().equals("2.70.0"));
    cluster.createTable(
        TABLE, "[{name=id;type=int64;sort_order=ascending};{name=n;type=int64;aggregate=sum}]");
    cluster.insertRows(TABLE, "{id=1;n=1};{id=2;n=1};{id=3;n=1}");
  }

  @Test
  public void aDeleteDeletesAndTheRowBeforeAnUpdateIsSkipped() {
    changes(input -> input).apply(writeTo(TABLE));

    assertEquals(1, counter(run(), "rows_ignored"));
    assertEquals("[{id=0, n=9}, {id=1, n=1}, {id=2, n=9}]", cluster.readTable(TABLE).toString());
  }

  @Test
  public void aWriteThatOnlyAddsTakesOnlyInserts() {
    String columns = "[{name=id;type=int64};{name=n;type=int64}]";
    cluster.createQueue(rooted("//tmp/queue"), columns, 1);
    Collector<BadRecord> badRows = new Collector<>();
    PCollection<Row> changes = changes(input -> input);
    try (ErrorHandler.BadRecordErrorHandler<?> handler =
        pipeline.registerBadRecordErrorHandler(badRows)) {
      changes.apply(
          YtQueueIO.<Row>write()
              .withConnection(connection)
              .to(rooted("//tmp/queue"))
              .withErrorHandler(handler));
      changes.apply(
          this.<Row>writeTo(TABLE)
              .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
              .withAggregateColumns("n")
              .withErrorHandler(handler));
    }
    run();

    assertThat(badRows.values(), hasSize(6));
    assertThat(cluster.readTable(rooted("//tmp/queue")), hasSize(1));
    assertEquals(
        "[{id=0, n=9}, {id=1, n=1}, {id=2, n=1}, {id=3, n=1}]",
        cluster.readTable(TABLE).toString());
  }

  @Test
  public void soDoesAStaticSinkInAnyWindow() {
    YtStaticWrite<Row> sink = toStatic();
    for (UnaryOperator<PCollection<Long>> windowing :
        List.<UnaryOperator<PCollection<Long>>>of(
            input -> input,
            input -> input.apply(Window.into(FixedWindows.of(Duration.standardDays(1)))))) {
      Collector<BadRecord> badRows = new Collector<>();
      try (ErrorHandler.BadRecordErrorHandler<?> handler =
          pipeline.registerBadRecordErrorHandler(badRows)) {
        changes(windowing).apply(sink.withErrorHandler(handler));
      }
      assertEquals(1, counter(run(), "rows_written"));
      assertThat(badRows.values(), hasSize(3));
    }
  }

  @Test
  public void aLookupDoesNotTurnADeleteIntoAnInsert() {
    changes(input -> input)
        .apply(YtSortedTableIO.<Row>lookup().withConnection(connection).from(TABLE));

    assertThat(failure(), containsString("it would come out as an INSERT"));
  }

  @Test
  public void aDeadLetterIsAnInsertWhateverItsElementWas() {
    cluster.createQueue(rooted("//tmp/queue"), "[{name=id;type=int64};{name=n;type=int64}]", 1);
    ErrorHandler.BadRecordErrorHandler<PCollection<YtCommit>> handler =
        pipeline.registerBadRecordErrorHandler(
            PTransform.compose(
                (PCollection<BadRecord> letters) ->
                    letters
                        .apply(
                            this.<BadRecord>writeTo(TABLE)
                                .withMutationFn(
                                    letter -> YtMutation.update(Map.of("id", 7, "n", 7))))
                        .getCommits()));
    pipeline.getOptions().as(YtOptions.class).setYtAllowLostValueKinds(true);
    changes(input -> input)
        .apply(
            YtQueueIO.<Row>write()
                .withConnection(connection)
                .to(rooted("//tmp/queue"))
                .withErrorHandler(handler));
    handler.close();

    assertEquals(0, counter(run(), "rows_ignored"));
    assertThat(cluster.readTable(TABLE), hasItem(Map.of("id", 7L, "n", 7L)));
  }

  @Test
  public void aReplayedElementKeepsItsKind() {
    String letters = rooted("//tmp/letters");
    YtSortedTableIO.Write<Row> write = writeTo(TABLE);
    pipeline.getOptions().as(YtOptions.class).setYtAllowLostValueKinds(true);
    try (ErrorHandler.BadRecordErrorHandler<?> handler =
        pipeline.registerBadRecordErrorHandler(
            YtSortedTableIO.writeDeadLetters().withConnection(connection).to(letters))) {
      changes(input -> input).apply(write.to(row -> "no path").withErrorHandler(handler));
    }
    run();

    pipeline
        .apply(YtSortedTableIO.read().withConnection(connection).from(letters))
        .apply(write.to(row -> TABLE).replaying(RowCoder.of(ROW)));
    run();

    assertEquals("[{id=0, n=9}, {id=1, n=1}, {id=2, n=9}]", cluster.readTable(TABLE).toString());
  }

  @Test
  public void aPathOnWhichBeamDropsTheKindIsRefused() {
    assertRefusedAtLaunch(
        () -> changes(input -> input).apply(Redistribute.arbitrarily()).apply(writeTo(TABLE)),
        "sets a ValueKind, which a shuffle or a stateful step drops");
    assertRefusedAtLaunch(
        () ->
            numbers(4)
                .apply(ParDo.of(new InheritingFn()))
                .setRowSchema(ROW)
                .apply(WithKeys.of(0))
                .apply(GroupIntoBatches.ofSize(2))
                .apply(Values.create())
                .apply(Flatten.iterables())
                .apply(writeTo(TABLE)),
        "sets a ValueKind");
    for (PTransform<PCollection<Row>, ?> sink :
        List.<PTransform<PCollection<Row>, ?>>of(writeTo(TABLE), toStatic())) {
      pipeline = Pipeline.create(Mode.FLINK_BATCH.options());
      assertRefusedAtLaunch(() -> changes(input -> input).apply(sink), "which this runner drops");
    }

    pipeline = Pipeline.create(Mode.FLINK_BATCH.options());
    pipeline.getOptions().as(YtOptions.class).setYtAllowLostValueKinds(true);
    changes(input -> input)
        .apply(Filter.by(row -> row.getInt64("id") != 1))
        .apply(this.<Row>writeTo(TABLE).withDeleteIf(row -> row.getInt64("id") == 3));
    run();
    assertEquals("[{id=0, n=9}, {id=1, n=1}, {id=2, n=9}]", cluster.readTable(TABLE).toString());
  }

  private YtStaticWrite<Row> toStatic() {
    return YtStaticTableIO.<Row>write()
        .withConnection(connection)
        .to(rooted("//tmp/static"))
        .withWriteMode(YtStaticTableIO.WriteMode.APPEND);
  }

  private PCollection<Row> changes(UnaryOperator<PCollection<Long>> windowing) {
    return windowing
        .apply(numbers(KINDS.size()))
        .apply(ParDo.of(new ToChangeFn()))
        .setRowSchema(ROW);
  }

  private static final class InheritingFn extends ToChangeFn {}

  static class ToChangeFn extends DoFn<Long, Row> {
    @ProcessElement
    public void processElement(@Element Long id, OutputReceiver<Row> out)
        throws ReflectiveOperationException {
      Class<?> kind = Class.forName("org.apache.beam.sdk.values.ValueKind");
      OutputBuilder<Row> change = out.builder(Row.withSchema(ROW).addValues(id, 9L).build());
      OutputBuilder.class
          .getMethod("setValueKind", kind)
          .invoke(change, kind.getField(KINDS.get(id.intValue())).get(null));
      change.output();
    }
  }
}
