package io.github.ytbeam.dynamic.write;

import io.github.ytbeam.connection.Shared;
import io.github.ytbeam.dynamic.ledger.Run;
import io.github.ytbeam.dynamic.table.TableCache;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.retry.RetriesExhaustedException;
import io.github.ytbeam.retry.RetryListener;
import io.github.ytbeam.retry.RetryLoop;
import io.github.ytbeam.retry.RetryPolicy;
import io.github.ytbeam.runners.FlinkOptions;
import io.github.ytbeam.runners.RunIds;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.UUID;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.ValueProvider;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What the launcher tells the workers of an exactly-once run.
 *
 * <p>It is filled in at each launch, before the runner serializes the stages, so that a pipeline
 * that is run twice makes two runs. A run that the launcher began is never begun again by a worker,
 * which therefore notices a ledger that is lost before the first checkpoint.
 */
public final class RunSeed implements Serializable {
  private static final long serialVersionUID = 1L;
  // Time for a new ledger to mount, and hardly any for what needs an operator.
  private static final RetryPolicy AT_LAUNCH =
      new RetryPolicy(
          Duration.millis(50), Duration.standardMinutes(2), Duration.standardSeconds(3));

  /** A run with the shards that it keeps, as {@code PinnedShards} describes them. */
  record Pinned(Run run, Yson shards) {}

  private final WriteSpec spec;
  private final @Nullable ValueProvider<String> givenId;
  private final boolean launcherReachesCluster;
  private String drawnId = UUID.randomUUID().toString();
  private @Nullable Run started;
  private Duration checkpointInterval = Duration.ZERO;

  public RunSeed(
      WriteSpec spec, @Nullable ValueProvider<String> givenId, boolean launcherReachesCluster) {
    this.spec = spec;
    this.givenId = givenId;
    this.launcherReachesCluster = launcherReachesCluster;
  }

  /** Draws a new run, and begins it if the launcher can. */
  public void launch(PipelineOptions options) {
    drawnId = UUID.randomUUID().toString();
    checkpointInterval =
        FlinkOptions.of(options).flatMap(FlinkOptions::checkpointInterval).orElse(Duration.ZERO);
    started = null;
    if (launcherReachesCluster && (givenId == null || givenId.isAccessible())) {
      try (Shared.Lease<WriteWorker> worker = WriteWorker.lease(spec)) {
        started = start(worker.get(), new RetryLoop(AT_LAUNCH, RetryListener.SILENT));
      } catch (RetriesExhaustedException e) {
        LaunchCheck.refuseIfAny(
            spec,
            List.of(
                e.getMessage()
                    + ". The token must be able to create, mount and write the ledger; if it is not,"
                    + " name another with withLedgerTable()"));
      } catch (IOException e) {
        LaunchCheck.refuseIfAny(spec, List.of(String.valueOf(e.getMessage())));
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IllegalStateException("Interrupted while starting a run", e);
      }
    }
  }

  /** Returns the run with its shards, beginning it if the launcher could not. */
  Pinned resolve(WriteWorker worker, RetryLoop retries) throws IOException, InterruptedException {
    Run run = started == null ? start(worker, retries) : started;
    return new Pinned(
        run, retries.run("read run " + run.id(), () -> worker.ledger().shardsOf(run)));
  }

  /** Returns how often the runner makes state durable, or zero if it does so after each bundle. */
  Duration checkpointInterval() {
    return checkpointInterval;
  }

  boolean isNamed() {
    return givenId != null;
  }

  WriteSpec spec() {
    return spec;
  }

  private Run start(WriteWorker worker, RetryLoop retries)
      throws IOException, InterruptedException {
    String id = givenId == null ? drawnId : givenId.get();
    RunIds.check(id);
    return retries.run(
        "start run " + id + " in the ledger " + spec.ledger().path(),
        () -> {
          if (spec.target().table() == null) {
            return worker.ledger().start(id, spec.sharedShards());
          }
          TableCache table = worker.table("").cache();
          return worker
              .ledger()
              .start(
                  id,
                  spec.target().pathOf(""),
                  spec.target().kind(),
                  table.fetchedSince(table.now()));
        });
  }
}
