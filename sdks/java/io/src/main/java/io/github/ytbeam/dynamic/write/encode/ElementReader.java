package io.github.ytbeam.dynamic.write.encode;

import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.ChangeKind;
import io.github.ytbeam.batch.DeadLetters;
import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.dynamic.table.TableDefinition;
import io.github.ytbeam.sorted.model.YtMutation;
import java.io.Serializable;
import java.util.Optional;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.jspecify.annotations.Nullable;

/**
 * Tells the encoding stage what an element stands for. One thread uses it, on one element at a
 * time.
 */
@Internal
public interface ElementReader<T> extends Serializable {
  /** In place of a table's name, for an element that is bad before it has one. */
  String NO_TABLE = "(none)";

  TableRef tableOf(T element) throws BadRowException;

  /** Returns nothing for an element that is to be skipped. */
  Optional<YtMutation> mutationOf(T element, ChangeKind kind, TableRef table)
      throws BadRowException;

  /** Returns the table that an element needs, or null to take the table as it is. */
  @Nullable TableDefinition definitionOf(T element, TableRef table) throws BadRowException;

  /** Returns an element as a dead letter shows it to people. */
  default String jsonOf(T element, Coder<T> coder) {
    return DeadLetters.jsonOf(element, coder);
  }

  /** Returns what the error handler gets for a bad element. */
  default BadRecord describe(
      T element, Coder<T> coder, BadRowException reason, DeadLetters letters) {
    return letters.ofElement(element, coder, () -> jsonOf(element, coder), reason);
  }
}
