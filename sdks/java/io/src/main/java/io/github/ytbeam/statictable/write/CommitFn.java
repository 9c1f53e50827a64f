package io.github.ytbeam.statictable.write;

import com.google.common.collect.Streams;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.statictable.table.MasterTransaction;
import io.github.ytbeam.statictable.table.StaticTable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.beam.sdk.values.KV;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves a bounded run's rows into its table, all at once and once only.
 *
 * <p>The runner's grouping yields each row in exactly one chunk, however often bundles were tried.
 * One transaction locks the table, adds those chunks, records the run on the table and removes the
 * temporary tables. An attempt that gets the lock and finds the record adds nothing, so a lost
 * reply, a commit that lands late and a restart of the whole job are all harmless.
 */
final class CommitFn extends WorkerFn<KV<Integer, Iterable<Chunk>>, KV<String, Long>> {
  /** Makes a group where the input is empty. */
  static final KV<Integer, Chunk> NO_ROWS = KV.of(0, new Chunk("", 0));

  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(CommitFn.class);

  private final Destination.OneTable destination;
  private final RunId run;

  CommitFn(WriteSpec spec, Destination.OneTable destination, RunId run) {
    super(spec);
    this.destination = destination;
    this.run = run;
  }

  @ProcessElement
  public void processElement(
      @Element KV<Integer, Iterable<Chunk>> group, OutputReceiver<KV<String, Long>> out)
      throws IOException, InterruptedException {
    List<Chunk> chunks = Streams.stream(group.getValue()).filter(each -> each.rows() > 0).toList();
    long rows =
        worker()
            .runInTransaction(
                "commit to " + spec.path(), transaction -> commit(transaction, chunks));
    worker().countWritten(rows);
    out.output(KV.of(spec.path(), rows));
  }

  /** Returns how many rows the run has added, now or before. */
  private long commit(MasterTransaction transaction, List<Chunk> chunks)
      throws IOException, InterruptedException {
    String table = spec.path();
    if (StaticTable.find(transaction.calls(), table).isEmpty()) {
      create(transaction);
    }
    transaction.calls().lockExclusively(table);
    Runs runs = Runs.parse(transaction.calls().findAttribute(table, Runs.ATTRIBUTE));
    OptionalLong committed = runs.rowsOf(run.get());
    long rows = Chunk.rows(chunks);
    if (committed.isPresent()) {
      LOG.warn(
          "This run has already committed {} rows to {}, so the {} of this attempt are not written",
          committed.getAsLong(),
          table,
          rows);
    } else {
      if (!destination.append()) {
        transaction.calls().write(table, new byte[0]);
      }
      Staging.concatenate(transaction, chunks, table);
      transaction.calls().setAttribute(table, Runs.ATTRIBUTE, runs.plus(run.get(), rows).toYson());
    }
    new Staging(worker(), run.get(), Staging.LIFE).remove(transaction);
    transaction.commit();
    return committed.orElse(rows);
  }

  private void create(MasterTransaction transaction) throws YtException, InterruptedException {
    String parent = spec.path().replaceFirst("/(?:[^/\\\\]|\\\\.)+$", "");
    if (transaction.calls().findAttribute(parent, "type").isEmpty()) {
      transaction.calls().createDirectory(parent, Map.of());
    }
    transaction.calls().createTable(spec.path(), Layout.ofNewTable(spec).attributes());
  }
}
