package io.github.ytbeam.statictable.write;

import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.client.StaticTables;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.launch.Findings;
import io.github.ytbeam.launch.RunRegister;
import io.github.ytbeam.metrics.MetricCatalog;
import io.github.ytbeam.metrics.StageMetrics;
import io.github.ytbeam.retry.RetryLoop;
import io.github.ytbeam.retry.RetryPolicy;
import io.github.ytbeam.statictable.table.MasterTransaction;
import java.io.IOException;
import java.util.List;
import org.apache.beam.sdk.metrics.Lineage;

/** The client through which one instance of a stage calls the cluster, with retries and metrics. */
final class Worker implements AutoCloseable {

  /** A step that does not retry by itself. The worker repeats it on {@link YtException}. */
  interface Step<C, T> {
    T run(C context) throws IOException, InterruptedException;
  }

  private final StaticWriteSpec spec;
  private final Lease<YtClient> client;
  private final StageMetrics metrics = new StageMetrics();
  private final RetryLoop retries;

  Worker(StaticWriteSpec spec) {
    this(spec, spec.retries());
  }

  Worker(StaticWriteSpec spec, RetryPolicy policy) {
    this.spec = spec;
    this.client = spec.cluster().client();
    this.retries = new RetryLoop(policy, metrics);
  }

  StaticWriteSpec spec() {
    return spec;
  }

  void startBundle() {
    metrics.startBundle();
  }

  <T> T onClient(String action, Step<YtClient, T> step) throws IOException, InterruptedException {
    return retries.run(action, () -> step.run(client.get()));
  }

  /** Runs a step with retries, outside any transaction. */
  <T> T run(String action, Step<StaticTables, T> step) throws IOException, InterruptedException {
    return onClient(action, yt -> step.run(yt.staticTables()));
  }

  /** Runs a step with retries, on the record of the runs that have written to the destination. */
  <T> T onRegister(String action, Step<RunRegister, T> step)
      throws IOException, InterruptedException {
    return retries.run(action, () -> step.run(new RunRegister(client.get(), spec.path())));
  }

  /** Runs a step with retries, each time in a new transaction, which it must commit to keep. */
  <T> T runInTransaction(String action, Step<MasterTransaction, T> step)
      throws IOException, InterruptedException {
    return retries.run(
        action,
        () -> {
          // The timeout is short, since a dead worker's locks hold up its successor until then.
          try (MasterTransaction transaction =
              MasterTransaction.start(client.get(), action, spec.cluster().requestTimeout())) {
            return step.run(transaction);
          }
        });
  }

  /** Returns the layout that the rows must have, and fails if they cannot have it. */
  Layout layout(Destination destination) throws IOException, InterruptedException {
    Layout layout = run("describe " + spec.path(), calls -> Layout.of(calls, spec, destination));
    Findings findings = new Findings(WriteCheck.subject(spec));
    findings.addAll(layout.problemsWith(spec));
    findings.refuseIfAny();
    return layout;
  }

  /** Counts a bad row, or fails the job if there is no handler for it. */
  void reject(BadRowException reason) throws BadRowException {
    if (!spec.handlesBadRows()) {
      throw reason;
    }
    MetricCatalog.ROWS_REJECTED.inc();
  }

  /** Counts a table that is committed, and reports the lineage. */
  void countWritten(long rows) {
    MetricCatalog.ROWS_WRITTEN.inc(rows);
    MetricCatalog.TABLES_WRITTEN.inc();
    Lineage.getSinks().add("ytsaurus", List.of(spec.cluster().address().authority(), spec.path()));
  }

  @Override
  public void close() {
    client.close();
  }
}
