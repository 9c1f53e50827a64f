package io.github.ytbeam.queue.read;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.github.ytbeam.frontend.FrontEnd;
import io.github.ytbeam.protocol.key.FarmHash;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.stored.Versioned;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.joda.time.Duration;

/**
 * Maintains an attribute of the consumer that says what its offsets mean. The consumer's rows name
 * the queue only by path, and do not say whether the rows before an offset have been processed.
 */
record ConsumerRecord(QueueRead read, QueueClient client, QueueState queue) {
  private static final String AHEAD = "ahead_from";

  /**
   * The attribute's content.
   *
   * @param numbering the queue's generation when the record was begun; it lasts until a renumbering
   * @param aheadFrom for each tablet whose offset a stream advances ahead of its work, the offset
   *     below which all work is done
   */
  private record Stored(
      Origin origin, String numbering, Optional<Witness> witness, Map<Integer, Long> aheadFrom) {
    static Stored parse(Yson node) {
      return new Stored(
          Origin.parse(node.get("origin")),
          node.get("numbering").asString(),
          Optional.ofNullable(node.asMap().get("witness")).map(Witness::parse),
          TabletOffsets.parse(node.getOrDefault(AHEAD, Yson.of(Map.of()))));
    }

    Yson toYson() {
      Yson node =
          Versioned.EMPTY
              .with("origin", origin.toYson())
              .with("numbering", Yson.of(numbering))
              .with(AHEAD, TabletOffsets.toYson(aheadFrom));
      return witness.map(row -> node.with("witness", row.toYson())).orElse(node);
    }
  }

  private interface AheadChange {
    void apply(Map<Integer, Long> aheadFrom) throws IOException;
  }

  /** Fails if a new job that started from the consumer would skip rows. It changes nothing. */
  void checkIsBehindTheWork() throws IOException, InterruptedException {
    Optional<Stored> stored = find();
    if (stored.isPresent()) {
      checkIsBehindTheWork(stored.get().aheadFrom(), offsets(), read.partitions()::contains);
    }
  }

  /**
   * Records that a job begins to read some tablets. Fails if the job starts from the consumer's
   * {@code offsets} and would skip rows.
   *
   * @return the numbering: an id that stays the same until the queue's rows are renumbered
   */
  String admit(List<Integer> tablets, Start start, Map<Integer, Long> offsets)
      throws IOException, InterruptedException {
    return update(
        tablets,
        aheadFrom -> {
          if (start.kind() == Start.Kind.CONSUMER) {
            checkIsBehindTheWork(aheadFrom, offsets, tablets::contains);
          }
          for (int tablet : tablets) {
            long offset = offsets.getOrDefault(tablet, 0L);
            if (read.advancesAheadOfWork()) {
              aheadFrom.merge(tablet, offset, Math::min);
            } else if (offset <= aheadFrom.getOrDefault(tablet, 0L)) {
              aheadFrom.remove(tablet);
            }
          }
        });
  }

  /**
   * Keeps the attribute up to date while a stream reads some of the queue's tablets.
   *
   * @param turning whether the job has just switched to this queue, and so holds none of its rows
   */
  void keepUp(Set<Integer> launched, boolean turning) throws IOException, InterruptedException {
    List<Integer> tablets =
        launched.stream()
            .filter(tablet -> tablet < queue.tablets() && read.partitions().contains(tablet))
            .toList();
    Map<Integer, Long> done = turning ? offsets() : Map.of();
    update(
        tablets,
        aheadFrom -> {
          if (read.advancesAheadOfWork()) {
            tablets.forEach(tablet -> aheadFrom.putIfAbsent(tablet, done.getOrDefault(tablet, 0L)));
          }
        });
  }

  /** Rewrites the attribute for the present queue, and returns its numbering. */
  private String update(List<Integer> tablets, AheadChange change)
      throws IOException, InterruptedException {
    Optional<Stored> stored = find();
    if (stored.flatMap(found -> found.origin().breakIn(queue)).isPresent()) {
      // Another job may have stored a reshard up that came after this one described the queue.
      QueueState now = client.describe(Duration.ZERO);
      if (now.tablets() > queue.tablets()) {
        return new ConsumerRecord(read, client, now).update(tablets, change);
      }
    }
    Stored renewed = renewed(stored, tablets);
    client.ask(
        "set " + path(),
        yt ->
            yt.updateAttribute(
                consumer(),
                attribute(),
                present -> {
                  Map<Integer, Long> aheadFrom =
                      present.map(this::parse).map(Stored::aheadFrom).orElseGet(TreeMap::new);
                  change.apply(aheadFrom);
                  return Optional.of(
                      new Stored(
                              renewed.origin(), renewed.numbering(), renewed.witness(), aheadFrom)
                          .toYson());
                }));
    return renewed.numbering();
  }

  /** Describes the present queue, and fails if that is not the one that the offsets are for. */
  private Stored renewed(Optional<Stored> stored, List<Integer> tablets)
      throws IOException, InterruptedException {
    Optional<String> broken = stored.flatMap(found -> found.origin().breakIn(queue));
    if (broken.isEmpty()) {
      try {
        // Jobs that share the consumer may reach the queue by different names.
        return new Stored(
            new Origin(/* source= */ null, queue.id(), queue.tablets(), queue.generation()),
            stored.map(Stored::numbering).orElse(queue.generation()),
            renew(stored.flatMap(Stored::witness), tablets),
            Map.of());
      } catch (Witness.RenumberedException e) {
        broken = Optional.of(Origin.renumbering(queue));
      }
    }
    Map<Integer, Long> offsets = offsets();
    if (offsets.values().stream().anyMatch(offset -> offset > 0)) {
      throw new IOException(
          String.format(
              "%s, so the offsets %s of the consumer %s now point at other rows. First set each to"
                  + " the next row to read, with yt advance-queue-consumer, and delete its rows for"
                  + " tablets that are gone. Only then run: yt remove '%s'",
              broken.get(), offsets, consumer(), path()));
    }
    return renewed(Optional.empty(), tablets);
  }

  private Optional<Witness> renew(Optional<Witness> witness, List<Integer> tablets)
      throws IOException, InterruptedException, Witness.RenumberedException {
    return Witness.renew(
        witness,
        client.extents(queue, Witness.tabletsFor(tablets, queue.tablets(), witness)),
        /* verify= */ true,
        client.rowsOf(queue));
  }

  private void checkIsBehindTheWork(
      Map<Integer, Long> aheadFrom, Map<Integer, Long> offsets, Predicate<Integer> isRead)
      throws IOException {
    Map<Integer, Long> inDoubt =
        Maps.filterEntries(
            aheadFrom,
            from ->
                isRead.test(from.getKey())
                    && offsets.getOrDefault(from.getKey(), 0L) > from.getValue());
    if (!inDoubt.isEmpty()) {
      throw new IOException(
          String.format(
              "A stream has advanced the consumer %s past rows that may still rest in that job's"
                  + " state, so a new job would skip them. By tablet, they begin at %s. Restore or"
                  + " update that job, or give this one a start position. No job can start from the"
                  + " consumer until, with all those rows written, you run: yt remove '%s/%s'%s",
              consumer(),
              inDoubt,
              path(),
              AHEAD,
              FrontEnd.phrase(
                  ". A consumer that only streams with advancingAfter() move never needs that",
                  "")));
    }
  }

  private Optional<Stored> find() throws IOException, InterruptedException {
    return client
        .ask("read " + path(), yt -> yt.findAttribute(consumer(), attribute()))
        .map(this::parse);
  }

  private Stored parse(Yson stored) {
    return Stored.parse(Versioned.read(stored, attribute()));
  }

  private Map<Integer, Long> offsets() throws IOException, InterruptedException {
    return client.ask(yt -> new QueueConsumer(yt, consumer(), queue.path()).offsets());
  }

  private String path() {
    return consumer() + "/@" + attribute();
  }

  private String consumer() {
    return requireNonNull(read.consumer());
  }

  /** Names the attribute by the queue's path, not its id, so that a replaced queue is noticed. */
  private String attribute() {
    return "ytbeam_queue_" + Long.toHexString(FarmHash.of(List.of(Yson.of(queue.path()))));
  }
}
