package io.github.ytbeam.queue.read;

import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.key.FarmHash;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.stored.Versioned;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Keeps a finite read's ends in an attribute of its consumer, so that every attempt has the same
 * rows, which an exactly-once sink needs to finish a failed one. A new launch takes them over until
 * the consumer has reached them. A job that restarts keeps them even then.
 */
record PinnedEnds(YtClient client, String consumer, String attribute) {
  /**
   * The rows of one launch, by tablet.
   *
   * @param consumed the consumer's offsets as the launch found them
   */
  record Pin(String launch, Map<Integer, Long> consumed, Map<Integer, Long> ends) {
    static Pin parse(Yson node) {
      return new Pin(
          node.get("launch").asString(), offsets(node.get("consumed")), offsets(node.get("ends")));
    }

    Yson toYson() {
      return Versioned.EMPTY
          .with("launch", Yson.of(launch))
          .with("consumed", yson(consumed))
          .with("ends", yson(ends));
    }

    private static Map<Integer, Long> offsets(Yson node) {
      Map<Integer, Long> offsets = new TreeMap<>();
      node.asMap().forEach((tablet, row) -> offsets.put(Integer.valueOf(tablet), row.asLong()));
      return offsets;
    }

    private static Yson yson(Map<Integer, Long> offsets) {
      Map<String, Yson> node = new TreeMap<>();
      offsets.forEach((tablet, row) -> node.put(tablet.toString(), Yson.of(row)));
      return Yson.of(node);
    }

    private boolean endsWithin(Map<Integer, Long> limits) {
      return ends.entrySet().stream()
          .allMatch(end -> end.getValue() <= limits.getOrDefault(end.getKey(), 0L));
    }
  }

  /** Reads of other partitions may share the consumer, so each has an attribute of its own. */
  static PinnedEnds of(
      YtClient client, String consumer, QueueState queue, RangeSet<Integer> partitions) {
    List<Yson> identity = Lists.newArrayList(Yson.of(queue.id()));
    for (Range<Integer> range : partitions.asRanges()) {
      identity.add(Yson.of(range.hasLowerBound() ? range.lowerEndpoint() : 0));
      identity.add(Yson.of(range.hasUpperBound() ? range.upperEndpoint() : -1));
    }
    return new PinnedEnds(
        client, consumer, "ytbeam_ends_" + Long.toHexString(FarmHash.of(identity)));
  }

  /** Returns what a launch is to read, given what it finds now. One attempt. */
  Pin resolve(Pin present) throws YtException, InterruptedException {
    Pin pin = present;
    Yson stored = client.getAttributes(consumer, List.of(attribute)).get(attribute);
    if (stored != null) {
      Pin earlier = Pin.parse(Versioned.read(stored, attribute));
      if (earlier.launch.equals(present.launch)) {
        return earlier;
      }
      // After a reshard down, the consumer could never reach the ends of a tablet that is gone.
      if (!earlier.endsWithin(present.consumed) && earlier.endsWithin(present.ends)) {
        pin = new Pin(present.launch, present.consumed, earlier.ends);
      }
    }
    client.set(consumer + "/@" + attribute, pin.toYson());
    return pin;
  }
}
