package io.github.ytbeam.emulator.store;

import io.github.ytbeam.emulator.statictable.Contents;
import io.github.ytbeam.protocol.yson.Yson;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The changeable state of a node, or one transaction's changes to it. An empty {@link Optional}
 * stands for a removal.
 */
final class Layer {
  /** Whether this is the whole state, so that older layers do not show through. */
  final boolean complete;

  final Map<String, Optional<Node>> children = new TreeMap<>();
  final Map<String, Optional<Yson>> attributes = new LinkedHashMap<>();
  final Set<NodeLock> locks = new HashSet<>();
  @Nullable Contents contents;
  boolean appendsContents;
  Instant modifiedAt = Instant.EPOCH;
  long contentRevision;
  long attributeRevision;

  Layer(boolean complete) {
    this.complete = complete;
  }

  /** Returns the state of a node that is made now. */
  static Layer ofNewNode() {
    Layer layer = new Layer(true);
    layer.modifiedAt = Instant.now();
    layer.contentRevision = SharedClock.next();
    layer.attributeRevision = layer.contentRevision;
    return layer;
  }

  long revision() {
    return Math.max(contentRevision, attributeRevision);
  }

  /** Raises both revisions, as the master does for each branch that it merges, changed or not. */
  void stampMerge() {
    contentRevision = SharedClock.next();
    attributeRevision = contentRevision;
  }

  /** Dates the changes, as their commit does. */
  void stamp() {
    if (contents != null || !children.isEmpty()) {
      contentRevision = SharedClock.next();
      modifiedAt = Instant.now();
    }
    if (!attributes.isEmpty()) {
      attributeRevision = SharedClock.next();
      modifiedAt = Instant.now();
    }
  }

  /** Applies newer changes to this layer. */
  void absorb(Layer newer) {
    absorb(children, newer.children);
    absorb(attributes, newer.attributes);
    if (newer.contents != null) {
      write(newer.contents, newer.appendsContents);
    }
    modifiedAt = Collections.max(List.of(modifiedAt, newer.modifiedAt));
    contentRevision = Math.max(contentRevision, newer.contentRevision);
    attributeRevision = Math.max(attributeRevision, newer.attributeRevision);
  }

  void write(Contents written, boolean append) {
    if (append && contents != null) {
      contents = contents.followedBy(written);
    } else {
      contents = written;
      appendsContents = append;
    }
  }

  private <T> void absorb(Map<String, Optional<T>> older, Map<String, Optional<T>> newer) {
    newer.forEach(
        (name, value) -> {
          if (complete && value.isEmpty()) {
            older.remove(name);
          } else {
            older.put(name, value);
          }
        });
  }
}
