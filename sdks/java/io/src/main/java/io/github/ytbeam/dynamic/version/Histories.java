package io.github.ytbeam.dynamic.version;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The histories of all the keys that one batch touches, and the changes of key between them. */
final class Histories {
  /** Thrown for a change that cannot be applied safely. The message is that of its bad row. */
  static final class RefusedException extends Exception {
    private static final long serialVersionUID = 1L;

    RefusedException(String reason) {
      super(reason, null, false, false);
    }
  }

  private final VersionedTable table;
  private final TieBreaker ties;
  private final Version truncatedBelow;
  private final Map<List<Yson>, KeyHistory> byIdentity;

  Histories(
      VersionedTable table,
      TieBreaker ties,
      Version truncatedBelow,
      Map<List<Yson>, KeyHistory> byIdentity) {
    this.table = table;
    this.ties = ties;
    this.truncatedBelow = truncatedBelow;
    this.byIdentity = byIdentity;
    byIdentity.values().forEach(history -> history.truncate(truncatedBelow));
  }

  /** Applies an edit to a key, and to the key that its row has moved to since. */
  void apply(KeyHistory history, Edit edit) throws RefusedException {
    for (Version other : List.of(history.newest(), truncatedBelow)) {
      Optional<String> doubt = table.spec().doubtAbout(edit.version(), other);
      if (doubt.isPresent()) {
        throw new RefusedException(doubt.get());
      }
    }
    if (edit.version().reachesBelow(truncatedBelow)) {
      // An earlier attempt, which knew of no truncation, may still land.
      if (!edit.version().isBelow(history.floor())) {
        history.fence();
      }
    } else {
      history.apply(edit, ties);
    }
    Optional<Heir> heir = nextHeir(history, edit.version());
    if (heir.isPresent()) {
      Set<String> columns =
          edit.isPartial()
              ? edit.columns()
              : Sets.union(edit.columns(), writtenColumns(historyOf(heir.get())));
      passOn(heir.get(), edit, Sets.difference(columns, heir.get().ownColumns()), edit.source());
    }
  }

  /**
   * Applies a change of key. A sweep can miss a row that moves, so the move itself gives the
   * defaults to the columns that it lacks and that are null.
   */
  void move(KeyHistory from, KeyHistory to, Edit edit, Map<String, Yson> defaults)
      throws RefusedException {
    if (edit.isPartial()
        && !edit.version().isBelow(truncatedBelow)
        && from.heirs().stream().noneMatch(heir -> heir.movedAt().ties(edit.version()))) {
      Heir heir = new Heir(edit.version(), to.key(), edit.columns());
      for (String column :
          Sets.difference(
              Sets.union(writtenColumns(from, to), defaults.keySet()), edit.columns())) {
        checkCanInherit(from, to, heir, column);
        Edit holder = from.holderOf(column);
        if (holder.version().isBelow(edit.version())) {
          passOn(heir, holder.orDefault(column, defaults), Set.of(column), edit.source());
        }
      }
      from.addHeir(heir);
    }
    apply(from, Edit.delete(edit.source(), edit.version()));
    apply(to, edit);
    // A move that is applied again under new rules has nothing left to carry over.
    for (String column : Sets.difference(defaults.keySet(), edit.columns())) {
      Version held = to.holderOf(column).version().first(table.spec().columns().size());
      if (edit.isPartial() && !edit.version().isBelow(held)) {
        to.fill(column, requireNonNull(defaults.get(column)));
      }
    }
  }

  /** A row moves once, so any later heir of its key has taken over another row. */
  private static Optional<Heir> nextHeir(KeyHistory history, Version version) {
    return history.heirs().isEmpty()
        ? Optional.empty()
        : history.heirs().stream()
            .filter(heir -> version.isBelow(heir.movedAt()))
            .min(comparing(Heir::movedAt));
  }

  private void passOn(Heir heir, Edit edit, Set<String> columns, int source)
      throws RefusedException {
    // When a source sends a change of key again, it is the first one that has emptied the old key.
    boolean isRepeat = edit.isDelete() && table.spec().mayRepeat(edit.version(), heir.movedAt());
    if (!columns.isEmpty() && !isRepeat) {
      apply(historyOf(heir), edit.carriedOver(source, heir.movedAt(), columns));
    }
  }

  private void checkCanInherit(KeyHistory from, KeyHistory to, Heir heir, String column)
      throws RefusedException {
    Edit holder = from.holderOf(column);
    boolean isNeeded =
        to.holderOf(column).version().isBelow(heir.movedAt())
            || nextHeir(to, heir.movedAt()).isPresent();
    boolean isGone = heir.movedAt().isBelow(holder.version());
    // By the time that a source repeats a change of key, the old key may belong to another row.
    boolean isAnotherRows =
        !holder.isDelete()
            && ties.differIn(column, holder, to.holderOf(column))
            && from.heirs().stream()
                .anyMatch(
                    earlier ->
                        earlier.key().equals(heir.key())
                            && table.spec().mayRepeat(earlier.movedAt(), heir.movedAt()));
    if (isNeeded && (isGone || isAnotherRows)) {
      throw new RefusedException(
          "It changes a row's key and leaves out the column \""
              + column
              + "\", whose value is lost, since the old key has been used again. Send the whole"
              + " row");
    }
  }

  private KeyHistory historyOf(Heir heir) {
    return requireNonNull(byIdentity.get(table.identityOf(heir.key())));
  }

  /** The rows count too, since another worker may have added a column that is unknown here. */
  private Set<String> writtenColumns(KeyHistory... rows) {
    return Stream.concat(
            table.valueColumns().stream(), Stream.of(rows).flatMap(row -> row.columns().stream()))
        .filter(ties.written()::includes)
        .collect(toImmutableSet());
  }
}
