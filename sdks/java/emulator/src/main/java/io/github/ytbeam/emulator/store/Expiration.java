package io.github.ytbeam.emulator.store;

import static io.github.ytbeam.emulator.error.Refusal.check;

import com.google.common.collect.MapMaker;
import io.github.ytbeam.protocol.yson.Yson;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Finds the nodes whose {@code expiration_time} or {@code expiration_timeout} has passed. */
final class Expiration {
  static final String TIME = "expiration_time";
  static final String TIMEOUT = "expiration_timeout";

  private final Set<Node> watched = Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

  /** Takes note of an attribute that is being set, and returns its value as the server keeps it. */
  Yson admit(Node node, String attribute, Yson value) {
    if (!attribute.equals(TIME) && !attribute.equals(TIMEOUT)) {
      return value;
    }
    check(node.parent != null, "Cannot set \"%s\" for the root", attribute);
    watched.add(node);
    if (attribute.equals(TIME)) {
      return Instants.toYson(Instants.parse(value));
    }
    check(value.asLong() >= 0, "Duration cannot be negative");
    return Yson.of(value.asLong());
  }

  /** Only committed attributes count, and a timeout does not run while the node is locked. */
  List<Node> overdue() {
    if (watched.isEmpty()) {
      return List.of();
    }
    Instant now = Instant.now();
    // Such texts compare as their instants do, which saves parsing each one at every command.
    String nowText = Instants.toYson(now).asString();
    return watched.stream()
        .filter(
            node ->
                has(node, TIME, time -> time.asString().compareTo(nowText) <= 0)
                    || (node.lockHolders.isEmpty()
                        && has(
                            node,
                            TIMEOUT,
                            timeout ->
                                Duration.between(node.touchedAt, now).toMillis()
                                    >= timeout.asLong())))
        .filter(NodeVersions.PUBLIC::sees)
        .toList();
  }

  private static boolean has(Node node, String attribute, Predicate<Yson> test) {
    return node.committed(attribute).filter(test).isPresent();
  }
}
