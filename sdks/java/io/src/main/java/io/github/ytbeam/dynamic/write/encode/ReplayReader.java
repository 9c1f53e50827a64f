package io.github.ytbeam.dynamic.write.encode;

import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.ChangeKind;
import io.github.ytbeam.batch.DeadLetters;
import io.github.ytbeam.batch.StoredLetter;
import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.dynamic.table.TableDefinition;
import io.github.ytbeam.dynamic.write.Target;
import io.github.ytbeam.sorted.model.YtMutation;
import java.io.IOException;
import java.util.Optional;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/** Reads the rows of a table of dead letters as the elements and changes that they hold. */
@Internal
public final class ReplayReader<T> implements ElementReader<Row> {
  private static final long serialVersionUID = 1L;

  private final ElementReader<T> original;
  private final Coder<T> coder;
  private final Target target;

  public ReplayReader(ElementReader<T> original, Coder<T> coder, Target target) {
    this.original = original;
    this.coder = coder;
    this.target = target;
  }

  @Override
  public TableRef tableOf(Row row) throws BadRowException {
    StoredLetter letter = StoredLetter.of(row);
    if (target.table() != null) {
      if (!letter.table().equals(target.nameOf(TableRef.ONLY))) {
        throw new BadRowException(
            letter.table(), "the dead letter is replayed by a write to " + target, null);
      }
      return TableRef.ONLY;
    }
    return letter.isChange() ? new TableRef(letter.table()) : original.tableOf(elementOf(letter));
  }

  @Override
  public Optional<YtMutation> mutationOf(Row row, ChangeKind kind, TableRef table)
      throws BadRowException {
    StoredLetter letter = StoredLetter.of(row);
    if (!letter.isChange()) {
      return original.mutationOf(
          elementOf(letter), letter.kind().map(ChangeKind::valueOf).orElse(kind), table);
    }
    try {
      return Optional.of(letter.change());
    } catch (RuntimeException e) {
      throw unreadable(letter, e);
    }
  }

  @Override
  public @Nullable TableDefinition definitionOf(Row row, TableRef table) throws BadRowException {
    StoredLetter letter = StoredLetter.of(row);
    return letter.isChange() ? null : original.definitionOf(elementOf(letter), table);
  }

  /** A letter that fails again stays the same letter, with a new reason. */
  @Override
  public BadRecord describe(
      Row row, Coder<Row> unused, BadRowException reason, DeadLetters letters) {
    return letters.again(StoredLetter.of(row).toRecord(), reason);
  }

  private T elementOf(StoredLetter letter) throws BadRowException {
    try {
      return letter.element(coder, element -> original.jsonOf(element, coder));
    } catch (IOException | RuntimeException e) {
      throw unreadable(letter, e);
    }
  }

  private static BadRowException unreadable(StoredLetter letter, Exception cause) {
    return new BadRowException(
        letter.table(), "the dead letter cannot be replayed: " + cause.getMessage(), cause);
  }
}
