package io.github.ytbeam.statictable.write;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Streams;
import io.github.ytbeam.launch.RunFailure;
import io.github.ytbeam.launch.RunIdentity;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.statictable.table.MasterTransaction;
import io.github.ytbeam.statictable.table.StaticTable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.values.KV;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves a bounded run's rows into its table, all at once and once only.
 *
 * <p>After the {@code GroupByKey} each row is in exactly one {@link Chunk}, despite any retries.
 * One transaction locks the table, adds those chunks, records the run on the table and removes the
 * temporary tables. An attempt that gets the lock and finds the record adds nothing, so a lost
 * reply, a commit that lands late and a restart of the whole job are all harmless.
 */
final class CommitFn extends WorkerFn<KV<Integer, Iterable<Chunk>>, KV<String, Long>> {
  /** An empty chunk that is added to the input, so that the commit runs even without rows. */
  static final KV<Integer, Chunk> NO_ROWS = KV.of(0, new Chunk("", RowsChecksum.NONE));

  private static final Logger LOG = LoggerFactory.getLogger(CommitFn.class);

  private final Destination.OneTable destination;
  private final RunIdentity launch;

  CommitFn(StaticWriteSpec spec, Destination.OneTable destination, RunIdentity launch) {
    super(spec);
    this.destination = destination;
    this.launch = launch;
  }

  @ProcessElement
  public void processElement(
      @Element KV<Integer, Iterable<Chunk>> group, OutputReceiver<KV<String, Long>> out)
      throws IOException, InterruptedException {
    List<Chunk> chunks =
        Streams.stream(group.getValue()).filter(each -> each.total().rows() > 0).toList();
    RowsChecksum total = Chunk.total(chunks);
    RunFailure.naming(
        this::run,
        () -> {
          Optional<Runs> repeated =
              worker()
                  .runInTransaction(
                      "commit run " + run() + " to " + spec.path(),
                      transaction -> commit(transaction, chunks, total));
          if (repeated.isPresent()) {
            settleRepeat(repeated.get(), total);
          }
        });
    worker().countWritten(total.rows());
    out.output(KV.of(spec.path(), total.rows()));
  }

  /** Commits the chunks. If the run has committed before, it only returns the table's runs. */
  private Optional<Runs> commit(
      MasterTransaction transaction, List<Chunk> chunks, RowsChecksum total)
      throws IOException, InterruptedException {
    String table = spec.path();
    if (StaticTable.find(transaction.calls(), table).isEmpty()) {
      create(transaction);
    }
    transaction.calls().lockExclusively(table);
    Runs runs = Runs.parse(transaction.calls().findAttribute(table, Runs.ATTRIBUTE));
    if (runs.find(run()).isPresent()) {
      // Abort, since even committing only a lock would raise the table's revision, which a read
      // that watches the directory would take for a change.
      return Optional.of(runs);
    }
    if (!destination.append()) {
      transaction.calls().write(table, new byte[0]);
    }
    Staging.concatenate(transaction, chunks, table);
    transaction
        .calls()
        .setAttribute(
            table,
            Runs.ATTRIBUTE,
            runs.plus(new Runs.Run(run(), launch.step(), total, destination.append())).toYson());
    staging().remove(transaction.calls());
    transaction.commit();
    return Optional.empty();
  }

  private void settleRepeat(Runs runs, RowsChecksum present)
      throws IOException, InterruptedException {
    // Success tells the waiting steps that the table has these rows, so a repeated run fails unless
    // the table really has them.
    worker()
        .run(
            "remove the temporary tables of " + spec.path(),
            calls -> {
              staging().remove(calls);
              return true;
            });
    Optional<String> replacer = runs.replacerOf(run());
    checkState(
        replacer.isEmpty(),
        "The run %s has already committed to %s, and the run %s has replaced its rows since. To"
            + " write them again, use a new run id",
        run(),
        spec.path(),
        replacer.orElse(""));
    Runs.Run earlier = runs.find(run()).orElseThrow();
    launch.checkBelongsTo(earlier.step());
    checkState(
        earlier.appended() == destination.append(),
        "The run %s has already committed to %s in the other write mode. To write again, use a new"
            + " run id",
        run(),
        spec.path());
    checkState(
        earlier.total().equals(present),
        "The run %s has already committed %s rows to %s, and now has %s rows that are not the same."
            + " The table keeps the earlier ones. A repeated run needs the same input, and other"
            + " input a new run",
        run(),
        earlier.total().rows(),
        spec.path(),
        present.rows());
    LOG.info("The run {} has already committed its rows to {}", run(), spec.path());
  }

  private String run() {
    return launch.id();
  }

  private Staging staging() {
    return new Staging(worker(), launch.launchId(), Staging.LIFE);
  }

  private void create(MasterTransaction transaction) throws YtException, InterruptedException {
    String parent = RichPath.parentOf(spec.path());
    if (transaction.calls().findAttribute(parent, "type").isEmpty()) {
      transaction.calls().createDirectory(parent, Map.of());
    }
    transaction.calls().createTable(spec.path(), Layout.ofNewTable(spec).attributes());
  }
}
