package io.github.ytbeam.dynamic.write.encode;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.ChangeKind;
import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.dynamic.table.TableDefinition;
import io.github.ytbeam.dynamic.write.Target;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.Optional;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.jspecify.annotations.Nullable;

/**
 * Applies the user's functions to an element. Whatever goes wrong in them makes it a bad row.
 *
 * @param toTable null unless each element names its table
 * @param toDefinition null unless tables are created or evolved for elements
 * @param onlyAdds whether the write appends or aggregates, and so cannot change an earlier element
 */
@Internal
public record FunctionReader<T>(
    Target target,
    SerializableFunction<T, YtMutation> toMutation,
    @Nullable SerializableFunction<T, String> toTable,
    @Nullable SerializableFunction<T, TableDefinition> toDefinition,
    boolean onlyAdds)
    implements ElementReader<T> {

  @Override
  public TableRef tableOf(T element) throws BadRowException {
    if (toTable == null) {
      return TableRef.ONLY;
    }
    try {
      String text = requireNonNull(toTable.apply(element), "The table function returned null");
      RichPath path = RichPath.parse(text);
      // Parsing strips white space, so such a path would silently mean another element's table.
      checkArgument(text.equals(text.strip()), "\"%s\" begins or ends with white space", text);
      checkArgument(target.isOnCluster(path), "%s is not on the connection's own cluster", path);
      return new TableRef(path.path());
    } catch (RuntimeException e) {
      throw new BadRowException(NO_TABLE, "the element names no valid table: " + e, e);
    }
  }

  /** Returns nothing for UPDATE_BEFORE, whose update follows it. */
  @Override
  public Optional<YtMutation> mutationOf(T element, ChangeKind kind, TableRef table)
      throws BadRowException {
    if (onlyAdds && kind != ChangeKind.INSERT) {
      throw kind.cannotBeAddedTo(target.nameOf(table));
    }
    if (kind == ChangeKind.UPDATE_BEFORE) {
      return Optional.empty();
    }
    try {
      YtMutation mutation =
          requireNonNull(toMutation.apply(element), "The mutation function returned null");
      return Optional.of(
          kind == ChangeKind.DELETE ? YtMutation.delete(mutation.getFields()) : mutation);
    } catch (RuntimeException e) {
      throw new BadRowException(
          target.nameOf(table), "the element cannot be turned into a row: " + e, e);
    }
  }

  @Override
  public @Nullable TableDefinition definitionOf(T element, TableRef table) throws BadRowException {
    try {
      return toDefinition == null ? null : toDefinition.apply(element);
    } catch (RuntimeException e) {
      throw new BadRowException(
          target.nameOf(table), "the element describes no valid table: " + e, e);
    }
  }
}
