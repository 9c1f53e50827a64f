package io.github.ytbeam.queue.read;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import io.github.ytbeam.protocol.key.FarmHash;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.stored.Versioned;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a finite read's {@link Pin} on its consumer, so that every attempt has the same rows, which
 * an exactly-once sink needs to finish a failed one. A run keeps its rows even once it has
 * finished, since its job can still fail and be repeated.
 */
record PinnedRows(QueueRead read, QueueClient client, QueueState queue) {
  private static final Logger LOG = LoggerFactory.getLogger(PinnedRows.class);

  /** Returns the cursors of this run, given those that a new run would have. */
  List<Cursor> resolve(List<Cursor> fresh, Map<Integer, Long> offsets)
      throws IOException, InterruptedException {
    Pin pin = find().filter(this::isOwn).orElse(null);
    if (pin == null) {
      pin = begin(fresh, Maps.filterKeys(offsets, read.partitions()::contains));
      store(pin);
    }
    return within(pin, fresh);
  }

  /** Notes that the consumer has advanced, so that no rewind of it can bring the pin back. */
  void finish() throws IOException, InterruptedException {
    Optional<Pin> own = find().filter(this::isOwn);
    if (own.isPresent()) {
      store(own.get().asFinished());
    }
  }

  private Pin begin(List<Cursor> fresh, Map<Integer, Long> consumed)
      throws IOException, InterruptedException {
    boolean named = read.runId() != null;
    Map<Integer, Long> ends = fresh.stream().collect(toMap(Cursor::tablet, Cursor::end));
    Pin failed = find().filter(pin -> pin.isOpen(consumed, ends)).orElse(null);
    if (failed != null) {
      checkState(
          !failed.named(),
          "The run %s of %s has not finished, and another run could write its rows twice. Repeat it with that id, or give it up with: yt remove %s",
          failed.run(),
          queue.path(),
          path());
      LOG.warn("Reading the rows of a run that has failed, as {} has them", path());
      return failed.takenOverBy(read.run(), named);
    }
    Map<Integer, Long> starts = new TreeMap<>();
    for (Cursor cursor : fresh) {
      starts.put(cursor.tablet(), firstRowOf(cursor));
    }
    return new Pin(read.run(), named, false, consumed, read.start().notBefore(), starts, ends);
  }

  /**
   * A search that is left to the readers would step over rows that are trimmed between attempts.
   */
  private long firstRowOf(Cursor cursor) throws IOException, InterruptedException {
    TimeSearch.Finding found = new TimeSearch.Finding(cursor.offset(), cursor.notBefore() == 0);
    while (!found.isFinal() && found.offset() < cursor.end()) {
      long from = found.offset();
      found =
          client.ask(
              yt ->
                  new TimeSearch(yt, queue, cursor.tablet(), cursor.notBefore())
                      .among(from, cursor.end()));
    }
    return found.offset();
  }

  private static List<Cursor> within(Pin pin, List<Cursor> fresh) {
    return fresh.stream()
        .filter(cursor -> pin.ends().containsKey(cursor.tablet()))
        .map(
            cursor ->
                Cursor.at(cursor.origin(), cursor.tablet())
                    .offset(requireNonNull(pin.starts().get(cursor.tablet())))
                    .end(requireNonNull(pin.ends().get(cursor.tablet())))
                    .notBefore(pin.notBefore())
                    .build())
        .toList();
  }

  private boolean isOwn(Pin pin) {
    return pin.run().equals(read.run());
  }

  private Optional<Pin> find() throws IOException, InterruptedException {
    String attribute = attribute();
    return client
        .ask(
            "read " + path(),
            yt ->
                Optional.ofNullable(
                    yt.getAttributes(consumer(), List.of(attribute)).get(attribute)))
        .map(stored -> Pin.parse(Versioned.read(stored, attribute)));
  }

  private void store(Pin pin) throws IOException, InterruptedException {
    client.ask(
        "set " + path(),
        yt -> {
          yt.set(path(), pin.toYson());
          return true;
        });
  }

  private String path() {
    return consumer() + "/@" + attribute();
  }

  private String consumer() {
    return requireNonNull(read.consumer());
  }

  /** Reads of other partitions may share the consumer, so each has an attribute of its own. */
  private String attribute() {
    List<Yson> identity = Lists.newArrayList(Yson.of(queue.id()));
    for (Range<Integer> range : read.partitions().asRanges()) {
      identity.add(Yson.of(range.hasLowerBound() ? range.lowerEndpoint() : 0));
      identity.add(Yson.of(range.hasUpperBound() ? range.upperEndpoint() : -1));
    }
    return "ytbeam_run_" + Long.toHexString(FarmHash.of(identity));
  }
}
