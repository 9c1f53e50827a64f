package io.github.ytbeam.queue.read;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.github.ytbeam.client.Queues;
import io.github.ytbeam.client.SystemColumns;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.source.PageSize;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the page of rows at a cursor, and works out the next cursor. Not thread-safe. */
final class TabletReader {
  private static final Logger LOG = LoggerFactory.getLogger(TabletReader.class);

  /**
   * One page of rows, and the cursor after it.
   *
   * @param trimmed how many rows were gone before they could be read
   * @param watermark a cluster timestamp; no later row was committed before its second
   * @param backlog how many rows are left
   */
  record Step(List<Yson> rows, long trimmed, Cursor next, long watermark, long backlog) {}

  /** A tablet's extent at the start of a turn, and the cursor with its witness renewed. */
  record Look(Cursor cursor, Queues.Extent extent) {}

  private final QueueRead read;
  private final QueueClient client;
  private final PageSize pageSize = new PageSize();
  private long bytesPerRow = 1;

  TabletReader(QueueRead read, QueueClient client) {
    this.read = read;
    this.client = client;
  }

  /** Fetches a tablet's extent, and fails if a reshard down has renumbered the queue's rows. */
  Look lookAt(Cursor cursor, QueueState queue) throws IOException, InterruptedException {
    // The request includes the last tablet, so it fails if a reshard down has removed that tablet.
    Map<Integer, Queues.Extent> extents =
        client.extents(
            queue, Witness.tabletsFor(List.of(cursor.tablet()), queue.tablets(), cursor.witness()));
    Queues.Extent extent = requireNonNull(extents.get(cursor.tablet()));
    try {
      if (cursor.end() != Cursor.ENDLESS && extent.end() < cursor.end()) {
        throw new Witness.RenumberedException();
      }
      // The witness is checked after the extent is fetched. If it is still in its place, no reshard
      // has moved rows into that extent.
      Optional<Witness> witness =
          Witness.renew(
              cursor.witness(),
              extents,
              /* verify= */ cursor.offset() < extent.end(),
              client.rowsOf(queue));
      cursor.checkIsWithin(extent.end(), queue);
      return new Look(cursor.toBuilder().witness(witness).build(), extent);
    } catch (Witness.RenumberedException e) {
      throw Origin.offsetsAreVoid(Origin.renumbering(queue));
    }
  }

  /** Reads the next page, which ends no later than {@code extent}. */
  Step next(Cursor cursor, QueueState queue, Queues.Extent extent)
      throws IOException, InterruptedException {
    long end = Math.min(cursor.end(), extent.end());
    Cursor at = cursor;
    if (at.notBefore() > 0 && at.offset() < at.startsBy()) {
      TimeSearch.Finding found =
          client.ask(
              client.watchful(
                  queue,
                  yt ->
                      new TimeSearch(yt, queue, cursor.tablet(), cursor.notBefore())
                          .among(cursor.offset(), cursor.startsBy())));
      at = at.toBuilder().offset(found.offset()).build();
      if (!found.isFinal()) {
        return new Step(List.of(), 0, at, 0, end - at.offset());
      }
    }
    List<Yson> page = at.offset() < end ? pull(at, queue, end) : List.of();

    // The server silently skips trimmed rows, so the page may begin after the offset.
    long first =
        Math.min(
            end, page.isEmpty() ? Math.max(at.offset(), extent.trimmed()) : indexOf(page.get(0)));
    long trimmed = checkGap(at, first, queue);
    page = page.subList(0, (int) Math.min(page.size(), end - first));
    long offset = first + page.size();

    Cursor.Builder next =
        at.toBuilder().offset(offset).startsBy(0).backlogBytes((end - offset) * bytesPerRow);
    long watermark =
        queue.inCommitOrder() && queue.hasTimestamps() && !page.isEmpty()
            ? timestampOf(Iterables.getLast(page))
            : 0;
    if (offset == extent.end()) {
      watermark = Math.max(watermark, extent.barrier());
    } else if (offset >= at.goal()) {
      // Aim at the present end, so that the watermark moves even if the reader never catches up.
      watermark = Math.max(watermark, at.goalBarrier());
      next.goal(extent.end()).goalBarrier(extent.barrier());
    }
    List<Yson> wanted =
        cursor.notBefore() == 0
            ? page
            : page.stream().filter(row -> timestampOf(row) >= cursor.notBefore()).toList();
    return new Step(wanted, trimmed, next.build(), watermark, end - offset);
  }

  /** Returns a row's {@code $timestamp}, or 0 for a row from before that column was added. */
  static long timestampOf(Yson row) {
    Yson timestamp = row.getOrDefault(SystemColumns.TIMESTAMP, Yson.entity());
    return timestamp.isEntity() ? 0 : timestamp.asLong();
  }

  private List<Yson> pull(Cursor at, QueueState queue, long end)
      throws IOException, InterruptedException {
    List<Yson> page =
        client.fetch(
            client.watchful(
                queue,
                yt -> {
                  try {
                    List<Yson> rows =
                        yt.queues()
                            .pull(
                                queue.pathById(),
                                at.tablet(),
                                at.offset(),
                                (int) Math.min(pageSize.rows(), end - at.offset()));
                    return leadingRun(rows, at.offset());
                  } catch (YtException e) {
                    pageSize.shrink();
                    throw e;
                  }
                }));
    long bytes = pageSize.adaptTo(page);
    bytesPerRow = page.isEmpty() ? bytesPerRow : Math.max(1, bytes / page.size());
    return page;
  }

  private static List<Yson> leadingRun(List<Yson> rows, long offset) throws YtException {
    // The next offset is found by counting rows, so cut the page where its row indexes jump. The
    // next page then meets the gap.
    if (!rows.isEmpty() && indexOf(rows.get(0)) < offset) {
      throw new YtException(ErrorCode.PROTOCOL_ERROR, "The reply begins before row " + offset);
    }
    int length = Math.min(1, rows.size());
    while (length < rows.size() && indexOf(rows.get(length)) == indexOf(rows.get(0)) + length) {
      length++;
    }
    return rows.subList(0, length);
  }

  private long checkGap(Cursor at, long first, QueueState queue) {
    long from = Math.max(at.offset(), at.startsBy());
    if (first <= from) {
      return 0;
    }
    // A repeat fails even if gaps are allowed, since a sink could replace the run's result with the
    // rows that are left.
    if (at.isRepeat()) {
      throw new IllegalStateException(
          String.format(
              "The run %s has finished, and cannot be repeated, since rows of it have been trimmed"
                  + " from %s. New rows need a new run",
              read.run().id(), queue.path()));
    }
    String gap =
        "Rows %d to %d of tablet %d of %s were trimmed before they were read"
            .formatted(from, first - 1, at.tablet(), queue.path());
    checkState(
        read.allowsGaps(),
        "%s. To go on without them, use %s; to prevent this, register a vital consumer",
        gap,
        OptionName.ALLOW_GAPS);
    LOG.warn(gap);
    return first - from;
  }

  private static long indexOf(Yson row) {
    return row.get(SystemColumns.ROW_INDEX).asLong();
  }
}
