package io.github.ytbeam.emulator.statictable;

import static io.github.ytbeam.emulator.error.Refusal.check;

import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * What the path of a {@code write_table} asks for.
 *
 * @param sortedBy the columns by which the rows claim to be sorted; empty if the path does not say
 */
public record Upload(boolean append, Optional<StaticSchema> schema, List<String> sortedBy) {
  public Upload {
    check(
        !(append && schema.isPresent()),
        "YPath attributes \"append\" and \"schema\" are not compatible");
    check(
        sortedBy.isEmpty() || schema.isEmpty(),
        "YPath attributes \"sorted_by\" and \"schema\" are not compatible");
  }

  /** Returns the schema that the rows must fit, and that the table will have. */
  public StaticSchema schemaFor(Contents current) {
    StaticSchema old = current.schema();
    if (schema.isPresent()) {
      return schema.get();
    }
    if (old.strong()) {
      check(
          sortedBy.isEmpty() || sortedBy.equals(old.keyNames()),
          "YPath attribute \"sorted_by\" must be compatible with table schema for a \"strong\" schema mode");
      return old;
    }
    check(
        !append
            || current.chunks().isEmpty()
            || Collections.indexOfSubList(old.keyNames(), sortedBy) == 0,
        "Key columns mismatch while trying to append sorted data into a non-empty table");
    return StaticSchema.sortedBy(sortedBy);
  }

  /** Returns whether other writers may add rows meanwhile, which an order rules out. */
  public boolean isShared(StaticSchema target) {
    return append && !target.isSorted();
  }
}
