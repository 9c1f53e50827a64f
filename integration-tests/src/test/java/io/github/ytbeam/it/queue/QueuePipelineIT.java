package io.github.ytbeam.it.queue;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static io.github.ytbeam.it.harness.Conditions.await;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.FlinkCluster;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.queue.YtQueueIO;
import io.github.ytbeam.sorted.model.YtMutation;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/**
 * One job sums a queue into a sorted table and copies it to another, on TaskManagers that are
 * killed.
 */
public class QueuePipelineIT extends QueueFixture {
  private static final int EVENTS = 200_000;
  private static final int STEP = EVENTS / 5;
  private static final int KEYS = 1000;
  private static final String SUMS = rooted("//home/shop/sums");
  private static final String COPY = rooted("//home/shop/copy");

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  private final Map<Integer, Long> ends = new TreeMap<>();
  private long added;

  public QueuePipelineIT() {
    super(Mode.FLINK_STREAMING);
  }

  @Override
  protected int patiences() {
    return 6;
  }

  @Test
  public void everyEventCountsOnceAndTheConsumerEndsAtTheEnd() throws IOException {
    cluster.createConsumer(Events.CONSUMER, Events.PATH);
    cluster.createQueue(COPY, Events.QUEUE_SCHEMA, 3);
    cluster.createTable(
        SUMS,
        "[{name=id;type=int64;sort_order=ascending};{name=rows;type=int64;aggregate=sum};{name=squares;type=int64;aggregate=sum}]");
    YtFault.Handle lostCommits = emulator().inject(YtFault.loseReply().withProbability(0.05, 1));
    YtFault.Handle lostReads =
        emulator()
            .inject(
                YtFault.loseReply()
                    .on("pull_queue", "advance_queue_consumer")
                    .withProbability(0.15, 2));

    try (FlinkCluster flink = new FlinkCluster(folder.newFolder().toPath())) {
      flink.addTaskManager();
      flink.addTaskManager();
      submit(flink.options(2));
      addStep(4);
      awaitAllCounted();

      // While rows are being read, while commits go unanswered, and while some land late.
      killAt(flink, YtFault.hangAfterApplying().on("pull_queue").skip(3).times(1), 4);
      cluster.reshardTable(Events.PATH, 5);
      killAt(flink, YtFault.hangAfterApplying().times(1), 5);
      killAt(flink, YtFault.hang().times(1), 5);
      addStep(5);
      awaitAllCounted();
      await("the consumer is at the end", () -> offsets().equals(ends));
      flink.stop(/* drain= */ false);
    }

    Map<Object, List<Object>> expected = new TreeMap<>();
    for (long n = 0; n < EVENTS; n++) {
      expected.merge(
          n % KEYS,
          List.of(1L, n * n),
          (sum, one) -> List.of((Long) sum.get(0) + 1, (Long) sum.get(1) + (Long) one.get(1)));
    }
    Map<Object, List<Object>> stored = new TreeMap<>();
    cluster
        .readTable(SUMS)
        .forEach(row -> stored.put(row.get("id"), List.of(row.get("rows"), row.get("squares"))));
    assertEquals(expected, stored);
    assertEquals(
        Events.numbers(0, EVENTS),
        cluster.readTable(COPY).stream().map(row -> (Long) row.get("n")).sorted().toList());
    assertEquals(ends, offsets());
    assertThat(Math.min(lostCommits.hits(), lostReads.hits()), greaterThan(3));
  }

  private void submit(FlinkPipelineOptions options) {
    options.setCheckpointingInterval(1000L);
    pipeline = Pipeline.create(options);
    PCollection<Row> rows = pipeline.apply("Events", events.withConsumer(Events.CONSUMER));
    rows.apply(
        "Sum",
        this.<Row>writeTo(SUMS)
            .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
            .withAggregateColumns("rows", "squares")
            .withMutationFn(QueuePipelineIT::delta));
    rows.apply(
        "Copy",
        YtQueueIO.<Row>write()
            .withConnection(connection)
            .to(COPY)
            .withRoutingKey("user")
            .withBackoffDuration(Duration.millis(10))
            .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE));
    pipeline.run();
  }

  private static YtMutation delta(Row event) {
    long n = event.getInt64("n");
    return YtMutation.update(Map.of("id", n % KEYS, "rows", 1, "squares", n * n));
  }

  private void killAt(FlinkCluster flink, YtFault moment, int tablets) throws IOException {
    int restores = flink.restores();
    try (YtFault.Handle fault = emulator().inject(moment)) {
      addStep(tablets);
      fault.awaitHits(1, PATIENCE);
      flink.replaceTaskManager();
      await("the job is restored", () -> flink.restores() > restores);
      awaitAllCounted();
    }
  }

  private void addStep(int tablets) {
    for (int tablet = 0; tablet < tablets; tablet++) {
      long rows = STEP / tablets;
      add(tablet, added, added + rows);
      added += rows;
      ends.merge(tablet, rows, Long::sum);
    }
  }

  private void awaitAllCounted() {
    await(
        added + " events are counted",
        () ->
            cluster.readTable(SUMS).stream().mapToLong(row -> (Long) row.get("rows")).sum()
                >= added);
    await(
        "they are copied",
        () ->
            cluster.selectRows("sum(1) as n from [" + COPY + "] group by 1").stream()
                .anyMatch(row -> (Long) row.get("n") >= added));
  }
}
