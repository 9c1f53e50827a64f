package io.github.ytbeam.queue.read;

import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.stored.Versioned;
import java.util.Map;
import java.util.TreeMap;

/**
 * The rows of one run of a finite read, as its consumer's attribute holds them.
 *
 * @param named whether the user chose the run's id
 * @param consumed the consumer's offsets as the run found them
 * @param notBefore the least timestamp that a row must have to be emitted
 */
record Pin(
    String run,
    boolean named,
    boolean finished,
    Map<Integer, Long> consumed,
    long notBefore,
    Map<Integer, Long> starts,
    Map<Integer, Long> ends) {

  static Pin parse(Yson node) {
    return new Pin(
        node.get("run").asString(),
        node.get("named").asBoolean(),
        node.get("finished").asBoolean(),
        offsets(node.get("consumed")),
        node.get("not_before").asLong(),
        offsets(node.get("starts")),
        offsets(node.get("ends")));
  }

  /**
   * Returns whether the run has failed, and its rows are still due. They are not once the consumer
   * has moved, be it by that run or by an operator, nor after a reshard down has renumbered them.
   */
  boolean isOpen(Map<Integer, Long> presentOffsets, Map<Integer, Long> presentEnds) {
    return !finished
        && consumed.equals(presentOffsets)
        && ends.entrySet().stream()
            .allMatch(end -> end.getValue() <= presentEnds.getOrDefault(end.getKey(), 0L));
  }

  Pin takenOverBy(String otherRun, boolean otherIsNamed) {
    return new Pin(otherRun, otherIsNamed, finished, consumed, notBefore, starts, ends);
  }

  Pin asFinished() {
    return new Pin(run, named, true, consumed, notBefore, starts, ends);
  }

  Yson toYson() {
    return Versioned.EMPTY
        .with("run", Yson.of(run))
        .with("named", Yson.of(named))
        .with("finished", Yson.of(finished))
        .with("consumed", yson(consumed))
        .with("not_before", Yson.of(notBefore))
        .with("starts", yson(starts))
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
}
