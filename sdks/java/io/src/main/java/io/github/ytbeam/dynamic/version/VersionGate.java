package io.github.ytbeam.dynamic.version;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.batch.ColumnRoles;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Works out, inside a transaction, what a batch's changes leave of the rows that are stored.
 *
 * <p>Reading takes no lock, so every change that has an effect writes its key in the user's table,
 * even a delete of an absent row. Of two transactions that read the same snapshot of a key, one
 * then conflicts and reads again.
 *
 * <p>A change of the table's rules conflicts with nothing. Its sweep finds the rows that were
 * committed before it, and a transaction that commits later notices it by {@link #isOvertaken}.
 *
 * @param isExactlyOnce whether the ledger keeps a batch from being applied again, so that the write
 *     cannot follow rules
 */
@Internal
public record VersionGate(VersionSpec spec, ColumnRoles roles, boolean isExactlyOnce) {

  /** What is to become of a batch. */
  public static final class Decision {
    private final TableRules rules;
    private final Set<Integer> stale = new HashSet<>();
    private List<Modification> requests = List.of();
    private Optional<YtError> refusal = Optional.empty();
    private int staleAgainstTable;

    private Decision(TableRules rules) {
      this.rules = rules;
    }

    public List<Modification> requests() {
      return requests;
    }

    /** Returns the indexes of the changes that leave nothing. */
    public Set<Integer> stale() {
      return stale;
    }

    /** Returns how many of those lose to what was stored, and not to a change of their batch. */
    public int staleAgainstTable() {
      return staleAgainstTable;
    }

    /** Returns why the batch cannot be applied as a whole, in which case the rest is empty. */
    public Optional<YtError> refusal() {
      return refusal;
    }
  }

  /** A change with its keys, of which the old one is null unless it differs. */
  private record Step(Edit edit, List<Yson> identity, @Nullable List<Yson> oldIdentity) {}

  /** Refuses the changes if one of them was encoded before the job had these version columns. */
  public Optional<YtError> refusalOf(List<Change> changes) {
    return changes.stream()
        .filter(change -> spec.columns().stream().anyMatch(name -> change.valueOf(name).isEntity()))
        .findAny()
        .map(any -> refusal("It was encoded before the write had versions"));
  }

  /** Compares changes to one table with its stored rows, tombstones and rules. */
  public Decision decide(TabletTransaction transaction, VersionedTable table, List<Change> changes)
      throws IOException, InterruptedException {
    Map<List<Yson>, Yson> keys = keysOf(table, changes);
    List<Optional<Yson>> entries =
        table
            .tombstones()
            .read(
                transaction,
                Stream.concat(
                        keys.keySet().stream().map(table.tombstones()::keyOf),
                        Stream.of(table.tombstones().keyOfRules()))
                    .toList());
    TableRules rules = usable(table.rulesIn(Iterables.getLast(entries)));
    Map<List<Yson>, KeyHistory> histories = new LinkedHashMap<>();
    Iterator<KeyHistory> found =
        table.read(transaction, List.copyOf(keys.values()), spec.columns(), entries).iterator();
    keys.keySet().forEach(identity -> histories.put(identity, found.next()));
    List<Step> steps = stepsOf(table, changes, rules);
    readWhatElseIsNeeded(transaction, table, steps, rules, histories);

    Decision decision = new Decision(rules);
    try {
      apply(table, steps, rules, histories);
    } catch (Histories.RefusedException e) {
      decision.refusal = Optional.of(refusal(String.valueOf(e.getMessage())));
      return decision;
    }
    VersionedWrites writes = new VersionedWrites(table);
    BitSet effective = new BitSet();
    for (KeyHistory history : histories.values()) {
      history.writeTo(writes);
      history.forEachSource(effective::set);
    }
    decision.requests = writes.requests();
    for (Step step : steps) {
      if (!effective.get(step.edit().source())) {
        decision.stale.add(step.edit().source());
        Version version = step.edit().version();
        boolean wasNews =
            requireNonNull(histories.get(step.identity())).storedVersion().isBelow(version)
                && !version.isBelow(rules.truncatedBelow());
        decision.staleAgainstTable += wasNews ? 0 : 1;
      }
    }
    return decision;
  }

  /**
   * Returns whether the rules have changed since a decision, whose batch must then be applied
   * again.
   */
  public boolean isOvertaken(YtClient client, VersionedTable table, Decision committed)
      throws IOException, InterruptedException {
    return !committed.requests.isEmpty()
        && !usable(table.rulesIn(table.tombstones().readRules(client))).actsLike(committed.rules);
  }

  private TableRules usable(TableRules rules) throws IOException {
    if (isExactlyOnce && !rules.actsLike(TableRules.NONE)) {
      throw new IOException(
          "The table has had a truncation, or a new column with a default, which an EXACTLY_ONCE"
              + " write cannot follow. Use AT_LEAST_ONCE, which with versions leaves the same"
              + " rows");
    }
    return rules;
  }

  private static Map<List<Yson>, Yson> keysOf(VersionedTable table, List<Change> changes) {
    Map<List<Yson>, Yson> keys = new LinkedHashMap<>();
    for (Change change : changes) {
      keys.computeIfAbsent(change.identity(), any -> change.key());
      Yson oldKey = change.valueOf(Change.OLD_KEY);
      if (!oldKey.isEntity()) {
        keys.putIfAbsent(table.identityOf(oldKey), oldKey);
      }
    }
    return keys;
  }

  private static Map<String, Yson> defaultsOf(VersionedTable table, TableRules rules) {
    Map<String, Yson> defaults = new HashMap<>(table.described().defaults());
    defaults.putAll(rules.defaults());
    return defaults;
  }

  /** Returns the changes oldest first, so that a row moves before its old key is used again. */
  private List<Step> stepsOf(VersionedTable table, List<Change> changes, TableRules rules) {
    Map<String, Yson> defaults = defaultsOf(table, rules);
    List<Step> steps = new ArrayList<>(changes.size());
    for (Change change : changes) {
      List<Yson> identity = change.identity();
      Yson oldKey = change.valueOf(Change.OLD_KEY);
      List<Yson> old = oldKey.isEntity() ? identity : table.identityOf(oldKey);
      steps.add(
          new Step(
              Edit.of(steps.size(), spec.versionOf(change::valueOf), change, defaults),
              identity,
              old.equals(identity) ? null : old));
    }
    steps.sort(comparing(step -> step.edit().version()));
    return steps;
  }

  /**
   * Reads the keys that rows have moved to, and the values of the rows whose versions do not say
   * enough.
   */
  private void readWhatElseIsNeeded(
      TabletTransaction transaction,
      VersionedTable table,
      List<Step> steps,
      TableRules rules,
      Map<List<Yson>, KeyHistory> histories)
      throws IOException, InterruptedException {
    Set<List<Yson>> needingValues = new LinkedHashSet<>();
    for (Step step : steps) {
      if (step.oldIdentity() != null) {
        needingValues.add(step.oldIdentity());
      }
      KeyHistory history = requireNonNull(histories.get(step.identity()));
      if (step.oldIdentity() != null
          || history.needsValuesFor(step.edit().version())
          || history.needsValuesToTruncate(rules.truncatedBelow())) {
        needingValues.add(step.identity());
      }
    }
    Version oldest = steps.get(0).edit().version();
    Collection<KeyHistory> unfollowed = histories.values();
    while (!unfollowed.isEmpty()) {
      Map<List<Yson>, Yson> heirs = new LinkedHashMap<>();
      unfollowed.stream()
          .flatMap(history -> history.heirs().stream())
          .filter(heir -> oldest.isBelow(heir.movedAt()))
          .forEach(heir -> heirs.put(table.identityOf(heir.key()), heir.key()));
      needingValues.addAll(heirs.keySet());
      heirs.keySet().removeIf(histories::containsKey);
      unfollowed =
          heirs.isEmpty()
              ? List.of()
              : table.read(transaction, List.copyOf(heirs.values()), spec.columns());
      unfollowed.forEach(history -> histories.put(table.identityOf(history.key()), history));
    }
    table.readValues(transaction, needingValues.stream().map(histories::get).toList());
  }

  private void apply(
      VersionedTable table,
      List<Step> steps,
      TableRules rules,
      Map<List<Yson>, KeyHistory> byIdentity)
      throws Histories.RefusedException {
    TableSchema schema = table.described().schema();
    Histories histories =
        new Histories(
            table,
            new TieBreaker(spec.ties(), schema, roles.inColumnsOf(schema).filter()),
            rules.truncatedBelow(),
            byIdentity);
    for (Step step : steps) {
      KeyHistory history = requireNonNull(byIdentity.get(step.identity()));
      if (step.oldIdentity() == null) {
        histories.apply(history, step.edit());
      } else {
        histories.move(
            requireNonNull(byIdentity.get(step.oldIdentity())),
            history,
            step.edit(),
            defaultsOf(table, rules));
      }
    }
    if (byIdentity.values().stream().anyMatch(KeyHistory::isUndecided)) {
      throw new Histories.RefusedException(
          "Another change of its key has the same version, and differs from it. Give each change a"
              + " version of its own, or choose a rule with "
              + OptionName.TIES.inAnyFrontEnd());
    }
  }

  private static YtError refusal(String reason) {
    return YtError.of(ErrorCode.SCHEMA_VIOLATION, reason);
  }
}
