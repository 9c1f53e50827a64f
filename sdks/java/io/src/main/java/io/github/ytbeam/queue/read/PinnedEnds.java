package io.github.ytbeam.queue.read;

import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.key.FarmHash;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Keeps a finite read's ends in an attribute of its consumer until the consumer has reached them.
 * Every attempt then has the same rows, which an exactly-once sink needs to finish a failed one.
 */
record PinnedEnds(YtClient client, String consumer, String attribute) {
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

  /**
   * Returns the ends of a read that has not finished, or else pins the present ones. One attempt.
   */
  Map<Integer, Long> resolve(Map<Integer, Long> consumed, Map<Integer, Long> present)
      throws YtException, InterruptedException {
    Yson stored = client.getAttributes(consumer, List.of(attribute)).get(attribute);
    Map<Integer, Long> pinned = new TreeMap<>();
    if (stored != null) {
      stored.asMap().forEach((tablet, end) -> pinned.put(Integer.valueOf(tablet), end.asLong()));
    }
    if (pinned.entrySet().stream()
        .anyMatch(end -> consumed.getOrDefault(end.getKey(), 0L) < end.getValue())) {
      return pinned;
    }
    Map<String, Yson> fresh = new TreeMap<>();
    present.forEach((tablet, end) -> fresh.put(tablet.toString(), Yson.of(end)));
    client.set(consumer + "/@" + attribute, Yson.of(fresh));
    return present;
  }
}
