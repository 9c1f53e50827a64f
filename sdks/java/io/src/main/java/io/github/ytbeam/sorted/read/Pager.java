package io.github.ytbeam.sorted.read;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Lists;
import io.github.ytbeam.protocol.error.ErrorClass;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.source.PageSize;
import io.github.ytbeam.source.QueryText;
import io.github.ytbeam.source.SourceClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.beam.sdk.annotations.Internal;

/** Reads key ranges of one table, a page at a time. */
@Internal
public final class Pager {
  // A stretch is a part of a range small enough for the server to filter in one query. This is a
  // tenth of the server's default limit on the rows that a query may read.
  private static final long ROWS_PER_STRETCH = 100_000;

  /**
   * The parts of a query that are the same for every page.
   *
   * @param table a path that leads to the table
   * @param timestamp the time to read at, or empty to take a fresh one for each request
   */
  public record Query(
      String table,
      TableSchema schema,
      List<String> columns,
      Optional<Consumer<QueryText>> conditions,
      OptionalLong timestamp) {
    List<String> key() {
      return Lists.transform(schema.keyColumns(), Column::name);
    }

    /** Returns the columns to select: the key, which paging needs, and then the wanted ones. */
    List<String> selected() {
      return Stream.concat(key().stream(), columns.stream()).distinct().toList();
    }
  }

  private static final class ServerLimitException extends IOException {

    ServerLimitException(String path, YtException cause) {
      super(
          String.format(
              "A query of %s passed a limit on rows that the cluster sets, so its result would be"
                  + " incomplete. A scan needs an input_row_limit and an output_row_limit above %s."
                  + " %s",
              path, ROWS_PER_STRETCH, cause.getMessage()),
          cause);
    }
  }

  private final TableClient source;
  private final PageSize size = new PageSize();
  private boolean inStretches;

  public Pager(TableClient source) {
    this.source = source;
  }

  /** Returns the first page of a range that is not empty. */
  public Page first(KeyRange range, Query query) throws IOException, InterruptedException {
    try {
      return read(inStretches ? firstStretch(range, query) : range, query);
    } catch (ServerLimitException e) {
      if (inStretches || query.conditions().isEmpty()) {
        throw e;
      }
      // So few rows match that filling a page exceeds the server's limit. Query by stretches.
      inStretches = true;
      return first(range, query);
    }
  }

  public void limitTo(long rows) {
    size.limitTo(rows);
  }

  private Page read(KeyRange range, Query query) throws IOException, InterruptedException {
    QueryText text = range.restrict(new QueryText(), query.key());
    query.conditions().ifPresent(conditions -> conditions.accept(text));
    List<Yson> found =
        source.fetch(
            client -> {
              try {
                return select(query, text, query.selected(), 0, size.rows()).send(client);
              } catch (YtException e) {
                size.shrink();
                throw e;
              }
            });
    long limit = size.rows();

    List<Map.Entry<List<Yson>, Yson>> rows = new ArrayList<>(found.size());
    List<String> keyColumns = List.copyOf(query.key());
    KeyRange rest = range;
    for (Yson row : found) {
      List<Yson> key =
          Lists.transform(keyColumns, name -> row.getOrDefault(name, Yson.entity())).stream()
              .toList();
      checkState(
          rest.contains(key),
          "A query of %s returned a row out of order or outside its key range",
          source.path());
      rest = rest.startingAt(Bound.after(key));
      rows.add(Map.entry(key, row));
    }
    size.adaptTo(found);
    return new Page(rows, rows.size() < limit ? range.to() : rest.from());
  }

  /** Returns as much of a range as the server can filter in one query. */
  private KeyRange firstStretch(KeyRange range, Query query)
      throws IOException, InterruptedException {
    List<Yson> last =
        source.ask(
            select(
                query,
                range.restrict(new QueryText(), query.key()),
                query.key(),
                ROWS_PER_STRETCH - 1,
                1));
    return last.isEmpty()
        ? range
        : range.endingAt(
            Bound.after(
                query.key().stream()
                    .map(name -> last.get(0).getOrDefault(name, Yson.entity()))
                    .toList()));
  }

  private SourceClient.Request<List<Yson>> select(
      Query query, QueryText text, List<String> columns, long offset, long limit) {
    String select = source.exact(text.select(columns, query.table(), query.key(), offset, limit));
    OptionalLong pinned = query.timestamp();
    return client -> {
      try {
        return client.selectRows(
            select,
            text.placeholders(),
            pinned.isPresent() ? pinned.getAsLong() : client.generateTimestamp());
      } catch (YtException e) {
        if (e.error().errorClass() == ErrorClass.TOO_LARGE) {
          throw new ServerLimitException(source.path(), e);
        }
        if (pinned.isPresent()) {
          Snapshot.failIfLost(source.path(), pinned.getAsLong(), e);
        }
        throw e;
      }
    };
  }
}
