package io.github.ytbeam.batch;

import com.google.common.math.IntMath;
import java.util.List;
import org.apache.beam.sdk.annotations.Internal;

/**
 * The keys of some changes, by their hashes. It may take two keys for one, which costs only time,
 * but it never takes one key for two. It is an array because it gets a hash for every row.
 */
@Internal
public final class KeySet {
  private static final long FREE = 0;

  private final long[] slots;

  /** Makes a set with room for this many keys, and no more. */
  KeySet(int keys) {
    slots = new long[IntMath.ceilingPowerOfTwo(2 * keys + 1)];
  }

  public static KeySet of(List<Change> changes) {
    KeySet keys = new KeySet(changes.size());
    changes.forEach(change -> keys.add(change.keyHash()));
    return keys;
  }

  public boolean intersects(KeySet other) {
    for (long hash : slots) {
      if (hash != FREE && other.contains(hash)) {
        return true;
      }
    }
    return false;
  }

  /** Returns false if the key was there already. */
  boolean add(long hash) {
    int slot = slotOf(hash);
    boolean isNew = slots[slot] == FREE;
    slots[slot] = stored(hash);
    return isNew;
  }

  boolean contains(long hash) {
    return slots[slotOf(hash)] != FREE;
  }

  private int slotOf(long hash) {
    int slot = (int) (hash >>> 1) & (slots.length - 1);
    while (slots[slot] != FREE && slots[slot] != stored(hash)) {
      slot = (slot + 1) & (slots.length - 1);
    }
    return slot;
  }

  private static long stored(long hash) {
    return hash | 1;
  }
}
