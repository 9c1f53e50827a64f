package io.github.ytbeam.statictable.write;

import com.google.common.collect.Lists;
import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.BadRowSearch;
import io.github.ytbeam.batch.DeadLetters;
import io.github.ytbeam.client.StaticTables;
import io.github.ytbeam.metrics.MetricCatalog;
import io.github.ytbeam.protocol.error.ErrorClass;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.statictable.table.MasterTransaction;
import io.github.ytbeam.statictable.table.StaticTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.joda.time.Duration;
import org.joda.time.Instant;

/**
 * A run's directory of temporary tables.
 *
 * <p>Each attempt writes to a new table, and only an acknowledged write makes that table a {@link
 * Chunk}. What a failed, late or repeated attempt has written is therefore never used. It is
 * removed with the directory, or expires.
 */
final class Staging {
  /** How long a temporary table is kept at the least, if nothing removes it. */
  static final Duration LIFE = Duration.standardDays(7);

  private static final String EXPIRATION_TIME = "expiration_time";
  // The master is asked about each source, and one call must end within the request timeout.
  private static final int CHUNKS_PER_CALL = 100;

  private final Worker worker;
  private final String directory;
  private final Duration life;

  Staging(Worker worker, String run, Duration life) {
    this.worker = worker;
    this.directory = worker.spec().stagingOf(run);
    this.life = life;
  }

  /** Returns a table's attributes with the moment at which the master is to remove it. */
  static Map<String, Yson> expiring(Map<String, Yson> attributes, long epochMillis) {
    return Yson.of(attributes).with(EXPIRATION_TIME, moment(epochMillis)).asMap();
  }

  /** Appends chunks to a table, in order, and checks that it has grown by just their rows. */
  static void concatenate(MasterTransaction transaction, List<Chunk> chunks, String table)
      throws IOException, InterruptedException {
    long expected =
        StaticTable.fetch(transaction.calls(), table).rows() + Chunk.total(chunks).rows();
    for (List<Chunk> some : Lists.partition(chunks, CHUNKS_PER_CALL)) {
      try {
        transaction.calls().concatenate(Lists.transform(some, Chunk::path), table);
      } catch (YtException e) {
        if (e.error().contains(ErrorCode.RESOLVE_ERROR)) {
          throw new IOException(
              "A temporary table with rows for " + table + " has expired or been removed", e);
        }
        throw e;
      }
    }
    long found = StaticTable.fetch(transaction.calls(), table).rows();
    if (found != expected) {
      throw new IOException(
          table + " would have " + found + " rows, not " + expected + ", so it is left as it was");
    }
  }

  /** Writes rows as chunks. A refused row is traced to its pack, and only that is unpacked. */
  List<Chunk> write(List<PackedRows> rows, Layout layout, Consumer<BadRecord> badRows)
      throws IOException, InterruptedException, BadRowException {
    List<Chunk> chunks = new ArrayList<>();
    BadRowSearch.Attempt<PackedRows> attempt = some -> tryToWrite(some, layout, chunks);
    new BadRowSearch(rows.size())
        .writeAll(
            rows,
            attempt,
            (pack, refusal) -> {
              List<PackedRows> single = pack.unpack().stream().map(PackedRows::of).toList();
              if (single.size() == 1) {
                badRows.accept(reject(pack, refusal));
                return;
              }
              BadRowSearch inPack = new BadRowSearch(single.size());
              inPack.refused(0, single.size(), refusal);
              inPack.writeAll(
                  single, attempt, (row, reason) -> badRows.accept(reject(row, reason)));
            });
    return chunks;
  }

  /** Creates an empty temporary table, and returns its id. */
  String createTable(StaticTables calls, Layout layout) throws YtException, InterruptedException {
    long end = System.currentTimeMillis() + life.getMillis();
    calls.createDirectory(directory, expiring(Map.of(), end));
    calls.setAttribute(directory, EXPIRATION_TIME, moment(end));
    return calls.createTable(
        directory + "/" + UUID.randomUUID(), expiring(layout.attributes(), end));
  }

  void remove(StaticTables calls) throws YtException, InterruptedException {
    calls.remove(directory);
  }

  private Optional<YtError> tryToWrite(List<PackedRows> rows, Layout layout, List<Chunk> written)
      throws IOException, InterruptedException, BadRowException {
    try {
      written.add(writeTable(PackedRows.join(rows), layout));
      return Optional.empty();
    } catch (RefusedException e) {
      if (!worker.spec().handlesBadRows()) {
        throw reasonFor(e.refusal.error());
      }
      return Optional.of(e.refusal.error());
    }
  }

  private Chunk writeTable(PackedRows rows, Layout layout)
      throws IOException, InterruptedException {
    Chunk written =
        worker.run(
            "stage rows in " + directory,
            calls -> {
              Chunk chunk = new Chunk(createTable(calls, layout), rows.total());
              try {
                calls.write(chunk.path(), rows.fragment());
                return chunk;
              } catch (YtException e) {
                throw e.error().errorClass() == ErrorClass.BAD_ROW ? new RefusedException(e) : e;
              }
            });
    MetricCatalog.ROWS_STAGED.inc(written.total().rows());
    return written;
  }

  private BadRecord reject(PackedRows row, YtError error) throws BadRowException {
    String table = worker.spec().path();
    BadRowException reason = reasonFor(error);
    worker.reject(reason);
    return new DeadLetters(worker.spec().runnerLimits())
        .ofRow(
            row.unpack().get(0),
            BadRowException.describe(table, "it was refused: " + error.describeWithValues()),
            reason);
  }

  private BadRowException reasonFor(YtError error) {
    return new BadRowException(worker.spec().path(), "it was refused: " + error, null);
  }

  private static Yson moment(long epochMillis) {
    return Yson.of(Instant.ofEpochMilli(epochMillis).toString());
  }

  /** Wraps the server's refusal of a row, so that the retry loop does not retry it. */
  private static final class RefusedException extends IOException {

    private final YtException refusal;

    RefusedException(YtException refusal) {
      super(refusal);
      this.refusal = refusal;
    }
  }
}
