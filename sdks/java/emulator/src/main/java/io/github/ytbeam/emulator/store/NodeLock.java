package io.github.ytbeam.emulator.store;

import com.google.common.base.Ascii;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.Set;

/**
 * A lock on a Cypress node.
 *
 * @param part what a shared lock keeps for itself, such as {@code child "a"}; empty for nothing
 */
public record NodeLock(Mode mode, String part) {
  public static final NodeLock EXCLUSIVE = new NodeLock(Mode.EXCLUSIVE, "");
  public static final NodeLock SHARED = new NodeLock(Mode.SHARED, "");

  /** From the weakest to the strongest. */
  public enum Mode {
    SNAPSHOT,
    SHARED,
    EXCLUSIVE;

    @Override
    public String toString() {
      return Ascii.toLowerCase(name());
    }
  }

  public static NodeLock onChild(String name) {
    return new NodeLock(Mode.SHARED, "child \"" + name + "\"");
  }

  public static NodeLock onAttribute(String name) {
    return new NodeLock(Mode.SHARED, "attribute \"" + name + "\"");
  }

  /** Refuses this lock if a transaction cannot take it beside those that the node has. */
  void checkAvailable(Node node, MasterTransaction taker) {
    for (MasterTransaction holder : node.lockHolders) {
      Set<NodeLock> held = holder.locksOn(node);
      boolean snapshot = held.contains(new NodeLock(Mode.SNAPSHOT, ""));
      if (mode == Mode.SNAPSHOT) {
        if (!snapshot && holder.isWithin(taker)) {
          throw conflict(
              holder.equals(taker)
                  ? ErrorCode.SAME_TRANSACTION_LOCK_CONFLICT
                  : ErrorCode.DESCENDANT_TRANSACTION_LOCK_CONFLICT,
              node,
              "it is being changed by transaction",
              holder);
        }
      } else if (taker.isWithin(holder)) {
        if (snapshot) {
          throw conflict(
              ErrorCode.SAME_TRANSACTION_LOCK_CONFLICT,
              node,
              "\"snapshot\" lock is already taken by transaction",
              holder);
        }
      } else if (!snapshot && excludes(held)) {
        throw conflict(
                ErrorCode.CONCURRENT_TRANSACTION_LOCK_CONFLICT,
                node,
                "it is locked by concurrent transaction",
                holder)
            .with("winner_transaction", Yson.of(holder.attributes()));
      }
    }
  }

  private boolean excludes(Set<NodeLock> held) {
    return mode == Mode.EXCLUSIVE
        || held.contains(EXCLUSIVE)
        || (!part.isEmpty() && held.contains(this));
  }

  private Refusal conflict(ErrorCode code, Node node, String reason, MasterTransaction holder) {
    return Refusal.of(
        code,
        "Cannot take \"%s\" lock for %snode %s since %s %s",
        mode,
        part.isEmpty() ? "" : part + " of ",
        node.path(),
        reason,
        holder.id());
  }
}
