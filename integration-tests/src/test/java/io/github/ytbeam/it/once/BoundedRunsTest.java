package io.github.ytbeam.it.once;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.both;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.lessThan;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Counters;
import io.github.ytbeam.it.harness.Matrix;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtCommit;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.Map;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.junit.runners.Parameterized.Parameters;

/** Bounded input that fails half way, and is computed again. */
@RunWith(Parameterized.class)
public class BoundedRunsTest extends SinkTest {
  private static final int ROWS = 3000;

  // With no retries, any fault is a crash.
  private final YtSortedTableIO.Write<Long> fragile =
      Counters.write(connection).withRunId("monday").withMaxRetryDuration(Duration.ZERO);

  @Parameters(name = "{0}")
  public static Mode[] modes() {
    return Matrix.pick(
        new Mode[] {Mode.FLINK_BATCH}, new Mode[] {Mode.DIRECT_BATCH, Mode.FLINK_BATCH});
  }

  public BoundedRunsTest(Mode mode) {
    super(mode);
  }

  @Before
  public void failHalfWay() {
    cluster.createTable(Counters.PATH, Counters.SCHEMA, 4);
    emulator().inject(YtFault.loseReply().skip(30).times(1));
    emulator().inject(YtFault.refuse(105).skip(30));
    numbers(ROWS).apply(fragile);

    assertThat(failure(), containsString("Gave up"));

    emulator().clearFaults();
    assertThat(Counters.rowsCounted(cluster), both(greaterThan(0L)).and(lessThan((long) ROWS)));
    pipeline = newPipeline();
  }

  @Test
  public void theSameRunIdFinishesAfterAReshardAndWithOtherLimits() {
    cluster.reshardTable(Counters.PATH, 7);
    YtSortedTableIO.Write<Long> again = Counters.write(connection).withRunId("monday");
    Outputs outputs =
        collect(
            numbers(ROWS).apply(MapElements.into(TypeDescriptors.longs()).via(n -> ROWS - 1 - n)),
            again.withMaxRowsPerBatch(33));
    run();
    Counters.assertExact(cluster, ROWS);
    assertEquals(ROWS, outputs.total(YtCommit::getWritten));

    numbers(ROWS).apply(again);
    PipelineResult third = run();

    Counters.assertExact(cluster, ROWS);
    assertEquals(counter(third, "batches_written"), counter(third, "batches_filtered"));
    assertThat(counter(third, "batches_filtered"), greaterThan(0L));
  }

  @Test
  public void otherRowsUnderTheSameRunIdFailBeforeAnyIsWritten() {
    numbers(ROWS)
        .apply(
            Counters.write(connection)
                .withRunId("monday")
                .withMutationFn(n -> YtMutation.update(Map.of("id", 1000 + n, "rows", 1))));

    assertThat(failure(), containsString("Run monday had other rows"));
    assertThat(cluster.selectRows("id from [" + Counters.PATH + "] where id >= 1000"), empty());
  }
}
