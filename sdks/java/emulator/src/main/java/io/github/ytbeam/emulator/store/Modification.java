package io.github.ytbeam.emulator.store;

import java.util.List;

/** The rows of one request, as they wait for the commit. Nothing in them has been validated. */
public sealed interface Modification permits ParsedRows, WireRows {

  /** What happens to a row. */
  enum Kind {
    WRITE,
    DELETE,
    LOCK
  }

  NodePath path();

  /** Returns whether a replicated table with only async replicas refuses the rows. */
  boolean requireSyncReplica();

  /** Returns whether any row is written or deleted. */
  boolean changesRows();

  /** Checks the rows against a table, and returns them in their order. */
  List<RowChange> validate(Table table);
}
