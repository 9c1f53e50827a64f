package io.github.ytbeam.statictable.read;

import io.github.ytbeam.client.RowStream;
import io.github.ytbeam.client.StaticTables;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.statictable.table.MasterTransaction;
import io.github.ytbeam.statictable.table.StaticTable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads one version of a table, and fails rather than read another.
 *
 * <p>It reads in the transaction that holds the snapshot lock. That transaction is gone if nobody
 * has pinged it for an hour, or if the runner replays rows after all were read. The reader then
 * locks the table in a transaction of its own, and goes on only if the version is the same.
 */
final class VersionReader implements AutoCloseable {

  private static final int MAX_PAGE_ROWS = 20_000;

  private NodeClient client;
  private final String path;
  private final Version version;
  private MasterTransaction transaction;
  private boolean ownsTransaction;
  private boolean transactionHasEnded;
  private @Nullable StaticTable described;
  private @Nullable RowStream stream;
  private List<Yson> page = List.of();

  private interface Call<T> {
    T send(StaticTables calls) throws YtException, InterruptedException;
  }

  VersionReader(NodeClient client, String path, Version version, String transaction)
      throws IOException, InterruptedException {
    this.client = client;
    this.path = path;
    this.version = version;
    this.transaction = client.ask(yt -> MasterTransaction.join(yt, transaction));
  }

  /** Lets another instance of the step go on with this reader, through its own client. */
  VersionReader continuedBy(NodeClient other) {
    client = other;
    return this;
  }

  StaticTable describe() throws IOException, InterruptedException {
    if (described == null) {
      described = client.ask(yt -> send(yt, calls -> StaticTable.fetch(calls, version.path())));
    }
    return described;
  }

  Yson readRow(List<String> columns, long index) throws IOException, InterruptedException {
    try {
      return client.fetch(yt -> nextPage(yt, columns, index, index + 1)).get(0);
    } finally {
      closeStream();
    }
  }

  /**
   * Returns at least one row from an index on, and the same rows again until some are {@link #pass
   * passed}. One request serves the whole range, since each costs the master three. So the columns
   * must stay the same, and {@code from} must follow the rows that were passed.
   */
  List<Yson> peek(List<String> columns, long from, long to)
      throws IOException, InterruptedException {
    if (page.isEmpty()) {
      page = client.fetch(yt -> nextPage(yt, columns, from, to));
    }
    return page;
  }

  void pass(int rows) {
    page = rows == page.size() ? List.of() : page.subList(rows, page.size());
  }

  @Override
  public void close() {
    closeStream();
    if (ownsTransaction) {
      transaction.close();
    }
  }

  private List<Yson> nextPage(YtClient yt, List<String> columns, long from, long to)
      throws IOException, InterruptedException {
    // This pings the transaction now and then, however slowly the rows are taken.
    send(yt, calls -> true);
    try {
      List<Yson> rows = stream == null ? List.of() : stream.next(MAX_PAGE_ROWS);
      if (rows.isEmpty()) {
        closeStream();
        stream = send(yt, calls -> calls.read(version.path(), columns, from, to));
        rows = stream.next(MAX_PAGE_ROWS);
      }
      return rows;
    } catch (YtException e) {
      closeStream();
      throw e;
    }
  }

  private void closeStream() {
    if (stream != null) {
      stream.close();
      stream = null;
    }
  }

  private <T> T send(YtClient yt, Call<T> call) throws IOException, InterruptedException {
    if (!transactionHasEnded) {
      try {
        return call.send(transaction.calls());
      } catch (YtException e) {
        if (!e.error().contains(ErrorCode.NO_SUCH_TRANSACTION)) {
          throw e;
        }
        transactionHasEnded = true;
      }
    }
    lockAgain(yt);
    return call.send(transaction.calls());
  }

  private void lockAgain(YtClient yt) throws IOException, InterruptedException {
    close();
    transaction = TableLocks.startTransaction(yt, path);
    ownsTransaction = true;
    StaticTable table =
        TableLocks.lock(transaction, version.path())
            .orElseThrow(() -> new VersionLostException(path, "removed"));
    if (!Version.of(table).equals(version)) {
      throw new VersionLostException(path, "changed");
    }
    transactionHasEnded = false;
  }
}
