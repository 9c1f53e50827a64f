package io.github.ytbeam.it.versions;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Matrix;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.SinkTest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.junit.runners.Parameterized.Parameters;

/** Two jobs at once write overlapping, shuffled parts of one history to a failing cluster. */
@RunWith(Parameterized.class)
public class HistoryTest extends SinkTest {
  private static final int EACH = 60_000;

  @Parameters(name = "{0}")
  public static Mode[] modes() {
    return Matrix.pick(
        new Mode[] {Mode.FLINK_STREAMING}, new Mode[] {Mode.DIRECT_BATCH, Mode.FLINK_STREAMING});
  }

  public HistoryTest(Mode mode) {
    super(mode);
  }

  @Test
  public void leavesTheTableThatTheChangesGiveInOrder() throws Exception {
    cluster.createTable(History.PATH, History.SCHEMA, 4);
    refuseCommitsUntilBothJobsSendRows();
    List<YtFault.Handle> faults =
        Stream.of(
                YtFault.loseReply().withProbability(0.1, 1),
                YtFault.dropRequest().withProbability(0.1, 2),
                YtFault.failInTrailers(105).withProbability(0.05, 3))
            .map(emulator()::inject)
            .toList();
    Pipeline other = newPipeline();
    write(other, 0, DeliveryGuarantee.AT_LEAST_ONCE);
    write(pipeline, History.CHANGES - EACH, DeliveryGuarantee.EXACTLY_ONCE);

    Future<?> job = start();
    other.run().waitUntilFinish();
    job.get();

    assertEquals(History.outcome(), History.stored(cluster));
    faults.forEach(fault -> assertThat(fault.hits(), greaterThan(0)));
  }

  private void refuseCommitsUntilBothJobsSendRows() {
    Map<Object, Integer> soleSender = new HashMap<>();
    for (long n = 0; n < History.CHANGES - EACH; n++) {
      soleSender.put(versionAt(n), 0);
      soleSender.put(versionAt(n + EACH), 1);
    }
    Set<Integer> senders = ConcurrentHashMap.newKeySet();
    emulator()
        .inject(
            YtFault.refuseRow(
                History.PATH,
                row -> {
                  Integer sender = soleSender.get(row.get("version"));
                  if (sender != null) {
                    senders.add(sender);
                  }
                  return sender != null && senders.size() < 2;
                },
                1725));
  }

  /** A multiplier prime to the count visits every version once, far out of order. */
  private static long versionAt(long position) {
    return position * 61_803 % History.CHANGES;
  }

  private void write(Pipeline job, long offset, DeliveryGuarantee guarantee) {
    mode.numbers(job, EACH)
        .apply(
            this.<Long>writeTo(History.PATH)
                .withVersionColumn("version")
                .withDeliveryGuarantee(guarantee)
                .withMutationFn(n -> History.change(versionAt(n + offset))));
  }
}
