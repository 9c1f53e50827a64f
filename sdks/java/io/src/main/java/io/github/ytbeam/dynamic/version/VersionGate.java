package io.github.ytbeam.dynamic.version;

import com.google.common.collect.ContiguousSet;
import com.google.common.collect.ImmutableMap;
import com.google.common.hash.Hashing;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.batch.Mode;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.dynamic.table.DynamicTable;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.key.KeyOrder;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Decides, inside a transaction, which changes are newer than what is stored.
 *
 * <p>Reading takes no lock, so every change that wins writes its data key, even a delete of an
 * absent row. Of two transactions that read the same snapshot of a key, one then conflicts and
 * reads again.
 */
public final class VersionGate {
  /**
   * What a batch comes to.
   *
   * @param winners at most one change for each key
   * @param tombstones none, or one request
   * @param stale the indexes of all the other changes
   */
  public record Decision(List<Change> winners, List<Modification> tombstones, Set<Integer> stale) {}

  private final VersionSpec spec;

  public VersionGate(VersionSpec spec) {
    this.spec = spec;
  }

  /** Says why a change cannot be judged: it was encoded before the job had this version column. */
  public Optional<YtError> refusalOf(List<Change> changes) {
    return changes.stream()
        .filter(change -> change.mode() == Mode.UPDATE || versionOf(change).isEntity())
        .findAny()
        .map(
            any ->
                YtError.of(
                    ErrorCode.SCHEMA_VIOLATION, "It was encoded before the write had versions"));
  }

  /**
   * Judges changes to one table.
   *
   * @param name the table's path, under which its tombstones are kept
   */
  public Decision decide(
      TabletTransaction transaction, DynamicTable table, String name, List<Change> changes)
      throws YtException, InterruptedException {
    Map<List<Yson>, Integer> bestByKey = new LinkedHashMap<>();
    for (int i = 0; i < changes.size(); i++) {
      bestByKey.merge(
          changes.get(i).identity(),
          i,
          (best, next) -> beats(changes.get(next), changes.get(best)) ? next : best);
    }
    List<Integer> candidates = List.copyOf(bestByKey.values());
    List<Yson> keys = candidates.stream().map(i -> changes.get(i).key()).toList();
    List<Yson> graves = bestByKey.keySet().stream().map(key -> tombstoneKey(name, key)).toList();
    List<Optional<Yson>> rows =
        transaction.lookupRows(table.pathById(), keys, List.of(spec.column()));
    List<Optional<Yson>> deletes =
        transaction.lookupRows(spec.tombstones(), graves, List.of("version"));

    Set<Integer> stale = new HashSet<>(ContiguousSet.closedOpen(0, changes.size()));
    List<Change> winners = new ArrayList<>();
    List<Yson> tombstones = new ArrayList<>();
    for (int i = 0; i < candidates.size(); i++) {
      Change change = changes.get(candidates.get(i));
      Yson stored = rows.get(i).map(row -> row.get(spec.column())).orElse(Yson.entity());
      Yson deleted = deletes.get(i).map(row -> row.get("version")).orElse(Yson.entity());
      // A repeated delete is stale, unless a writer without versions has brought the row back.
      if (beats(change, stored, /* isDelete= */ false)
          && beats(change, deleted, /* isDelete= */ rows.get(i).isEmpty())) {
        stale.remove(candidates.get(i));
        winners.add(change);
        if (isDelete(change)) {
          tombstones.add(graves.get(i).with("version", versionOf(change)));
        }
      }
    }
    return new Decision(
        winners,
        tombstones.isEmpty()
            ? List.of()
            : List.of(new Modification(spec.tombstones(), Modification.Kind.OVERWRITE, tombstones)),
        stale);
  }

  private boolean beats(Change change, Change other) {
    return beats(change, versionOf(other), isDelete(other));
  }

  /** A tie goes to a delete, and otherwise to what came first. A null is below every version. */
  private boolean beats(Change change, Yson version, boolean isDelete) {
    int order = compare(versionOf(change), version);
    return order > 0 || (order == 0 && isDelete(change) && !isDelete);
  }

  private Yson versionOf(Change change) {
    return change.valueOf(spec.column());
  }

  // A tombstone outlives a change of the column from unsigned to signed, as in date to date32.
  private static int compare(Yson left, Yson right) {
    if (left instanceof Yson.Int64 signed && right instanceof Yson.Uint64 unsigned) {
      return signed.value() < 0 ? -1 : Long.compareUnsigned(signed.value(), unsigned.bits());
    }
    if (left instanceof Yson.Uint64 && right instanceof Yson.Int64) {
      return -compare(right, left);
    }
    return KeyOrder.compareValues(left, right);
  }

  private static boolean isDelete(Change change) {
    return change.mode() == Mode.DELETE;
  }

  /** Tombstone tables hold these digests, so the function is a stored format. */
  private static Yson tombstoneKey(String table, List<Yson> identity) {
    byte[] digest = Hashing.sha256().hashBytes(YsonBinary.write(Yson.of(identity))).asBytes();
    return Yson.of(ImmutableMap.of("table_path", Yson.of(table), "key_digest", Yson.of(digest)));
  }
}
