package io.github.ytbeam.batch;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ObjectArrays;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.launch.RunnerLimits;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.RowLimits;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.rows.BadValueException;
import io.github.ytbeam.rows.ColumnConverter;
import io.github.ytbeam.rows.Filler;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Checks a mutation against a table's schema and encodes it. The server names no row when a commit
 * fails, so whatever can be found here is found here.
 */
@Internal
public final class RowEncoder {

  private static final int ROW_PUNCTUATION = "{};".length();
  private static final int CELL_PUNCTUATION = "=;".length();

  private final String table;
  private final TableSchema schema;
  private final ColumnRoles roles;
  private final RunnerLimits limits;
  private final List<StoredColumn> stored;
  private final List<StoredColumn> storedWithOldKey;
  private final int[] nameBytes;
  private final Map<Integer, String> doubtsByColumn = new TreeMap<>();
  private final FieldBindings bindings;
  private final int filler;

  public RowEncoder(String table, TableSchema schema, ColumnRoles roles) {
    this(table, schema, roles, RunnerLimits.NONE);
  }

  /** Makes an encoder that also refuses rows which are too large for the runner to pass on. */
  public RowEncoder(String table, TableSchema schema, ColumnRoles given, RunnerLimits limits) {
    ColumnRoles roles = given.inColumnsOf(schema);
    List<String> problems = roles.problemsWith(schema);
    checkArgument(problems.isEmpty(), "Cannot write to %s: %s", table, String.join(". ", problems));
    this.roles = roles;
    this.limits = limits;
    this.stored =
        IntStream.range(0, schema.columns().size())
            .mapToObj(i -> roles.aggregates().describe(i, schema.columns().get(i)))
            .toList();
    this.storedWithOldKey =
        Stream.concat(stored.stream(), Stream.of(StoredColumn.oldKey(stored.size()))).toList();
    for (Column column : schema.columns()) {
      roles
          .aggregates()
          .problemIfUndecided(column)
          .ifPresent(why -> doubtsByColumn.put(schema.indexOf(column.name()), why));
    }
    this.bindings = new FieldBindings(schema, roles);
    this.filler = schema.indexOf(Filler.NAME);
    this.table = table;
    this.schema = schema;
    this.nameBytes =
        schema.columns().stream()
            .mapToInt(column -> YsonBinary.sizeOf(Yson.of(column.name())))
            .toArray();
  }

  /** Returns the columns that an encoded row's values stand for. */
  public List<StoredColumn> columns() {
    return stored;
  }

  /** Returns whether a mutation is an update whose columns are all skipped for being null. */
  public boolean changesNothing(YtMutation mutation) throws BadRowException {
    if (!skipsNulls(mutation.getMode()) || filler >= 0 || mutation.getOldKey() != null) {
      return false;
    }
    boolean hasNull = false;
    FieldBindings.Bound fields = bindings.bind(mutation.getFields());
    for (int i = 0; i < fields.bindings().size(); i++) {
      if (indexToWrite(fields.bindings().get(i), YtWriteMode.UPDATE)
          >= schema.keyColumns().size()) {
        if (fields.values().apply(i) != null) {
          return false;
        }
        hasNull = true;
      }
    }
    return hasNull;
  }

  public EncodedRow encode(YtMutation mutation) throws BadRowException {
    YtWriteMode mode = mutation.getMode();
    @Nullable Yson[] values = convertAll(mutation.getFields(), mode);
    if (mode == YtWriteMode.UPDATE && filler >= 0) {
      values[filler] = Yson.entity();
    }
    checkComplete(values, mode);
    checkVersion(values);
    checkReplacesNoAggregate(values, mode);
    Map<String, @Nullable Object> oldKey = mutation.getOldKey();
    if (mode == YtWriteMode.OVERWRITE && !roles.aggregates().names().isEmpty() && oldKey == null) {
      return pack(YtWriteMode.UPDATE, spellOutOverwrite(values), /* oldKey= */ null);
    }
    return pack(mode, values, oldKey == null ? null : convertOldKey(oldKey));
  }

  /** Returns the values of a truncation's version columns. */
  public List<Yson> versionOf(YtMutation truncation) throws BadRowException {
    checkHasVersions("a truncation");
    @Nullable Yson[] values = convertAll(truncation.getFields(), YtWriteMode.DELETE);
    checkVersion(values);
    return roles.version().stream()
        .map(name -> requireNonNull(values[schema.indexOf(name)]))
        .toList();
  }

  private @Nullable Yson[] convertOldKey(Map<String, @Nullable Object> oldKey)
      throws BadRowException {
    checkHasVersions("a change of key");
    @Nullable Yson[] values = convertAll(oldKey, YtWriteMode.DELETE);
    checkComplete(values, YtWriteMode.DELETE);
    return values;
  }

  private Yson keyIn(@Nullable Yson[] values) {
    Map<String, Yson> key = new LinkedHashMap<>();
    for (int i = 0; i < schema.keyColumns().size(); i++) {
      Yson value = values[i];
      if (value != null) {
        key.put(stored.get(i).name(), value);
      }
    }
    return Yson.of(key);
  }

  private @Nullable Yson[] convertAll(Map<String, @Nullable Object> named, YtWriteMode mode)
      throws BadRowException {
    @Nullable Yson[] values = new Yson[nameBytes.length];
    long weight = 1;
    FieldBindings.Bound fields = bindings.bind(named);
    for (int i = 0; i < fields.bindings().size(); i++) {
      FieldBindings.Binding field = fields.bindings().get(i);
      int index = indexToWrite(field, mode);
      if (index < 0) {
        continue;
      }
      Column column = schema.columns().get(index);
      if (values[index] != null) {
        throw BadRowException.inColumn(table, column.name(), "two fields stand for it");
      }
      Object given = fields.values().apply(i);
      if (given != null || column.isKey() || !skipsNulls(mode)) {
        Yson value = convert(column, requireNonNull(field.converter()), given);
        weight += weigh(column, value);
        values[index] = value;
      }
    }
    if (weight >= RowLimits.ROW_WEIGHT_LIMIT) {
      throw new BadRowException(
          table, "the row weighs " + weight + " bytes, and must stay under 128 MiB", null);
    }
    return values;
  }

  // Turns an overwrite into an update that sets absent columns to null. A real overwrite would
  // reset the folded columns, whereas a null delta leaves them as they are.
  private @Nullable Yson[] spellOutOverwrite(@Nullable Yson[] values) {
    for (int i = schema.keyColumns().size(); i < values.length; i++) {
      values[i] = requireNonNullElse(values[i], Yson.entity());
    }
    return values;
  }

  /** Returns the index of a field's column, which is negative if the field is not to be sent. */
  private int indexToWrite(FieldBindings.Binding binding, YtWriteMode mode) throws BadRowException {
    int index = binding.columnIn(mode);
    if (index == FieldBindings.UNKNOWN) {
      throw BadRowException.inColumn(
          table,
          binding.field(),
          "the table has no such column; "
              + roles
                  .fields()
                  .caseRemedy(binding.field(), schema.names())
                  .orElse("add it, or use " + OptionName.IGNORE_UNKNOWN_FIELDS.inAnyFrontEnd()));
    }
    return index;
  }

  private boolean skipsNulls(YtWriteMode mode) {
    return mode == YtWriteMode.UPDATE && roles.fields().skipsNulls();
  }

  private Yson convert(Column column, ColumnConverter converter, @Nullable Object value)
      throws BadRowException {

    try {
      return converter.convert(value);
    } catch (BadValueException e) {
      throw BadRowException.inColumn(table, column.name(), e.getMessage());
    }
  }

  private int weigh(Column column, Yson value) throws BadRowException {
    int weight = RowLimits.weight(value);
    if (weight > RowLimits.MAX_VALUE_BYTES) {
      throw BadRowException.inColumn(
          table, column.name(), "the value has " + weight + " bytes, above the limit of 16 MiB");
    }
    return weight;
  }

  private void checkComplete(@Nullable Yson[] values, YtWriteMode mode) throws BadRowException {
    List<Column> columns = schema.columns();
    boolean hasData = false;
    for (int i = 0; i < values.length; i++) {
      Column column = columns.get(i);
      if (values[i] != null) {
        hasData |= !column.isKey();
      } else if (column.isKey() && !column.isComputed()) {
        // The server would take a missing key column for null, and write to another row.
        throw BadRowException.inColumn(table, column.name(), "this key column is missing");
      } else if (column.isRequired() && !column.isKey() && mode != YtWriteMode.DELETE) {
        throw BadRowException.inColumn(table, column.name(), "this required column is missing");
      }
    }
    if (mode == YtWriteMode.UPDATE && !hasData) {
      throw new BadRowException(table, "an update needs a column besides its key", null);
    }
  }

  // Fails if a row would replace an aggregate that the user has not decided on. The launch refuses
  // such a write too, unless the column was added later or the launcher could not see the table.
  private void checkReplacesNoAggregate(@Nullable Yson[] values, YtWriteMode mode) {
    doubtsByColumn.forEach(
        (index, why) ->
            checkArgument(
                values[index] == null && mode != YtWriteMode.OVERWRITE,
                "Cannot write to %s: %s",
                table,
                why));
  }

  private void checkVersion(@Nullable Yson[] values) throws BadRowException {
    for (String column : roles.version()) {
      if (requireNonNullElse(values[schema.indexOf(column)], Yson.entity()).isEntity()) {
        throw BadRowException.inColumn(table, column, "every change needs a version, a delete too");
      }
    }
  }

  private void checkHasVersions(String what) throws BadRowException {
    if (roles.version().isEmpty()) {
      throw new BadRowException(
          table, what + " needs " + OptionName.VERSION_COLUMN.inAnyFrontEnd(), null);
    }
  }

  private EncodedRow pack(
      YtWriteMode mode, @Nullable Yson[] values, @Nullable Yson @Nullable [] oldKey)
      throws BadRowException {
    int bytes = ROW_PUNCTUATION;
    for (int i = 0; i < values.length; i++) {
      Yson value = values[i];
      bytes += value == null ? 0 : nameBytes[i] + CELL_PUNCTUATION + YsonBinary.sizeOf(value);
    }
    EncodedRow row;
    if (oldKey == null) {
      row = new EncodedRow(stored, mode, values, /* routingValues= */ values, bytes);
    } else {
      Yson key = keyIn(oldKey);
      row =
          new EncodedRow(
              storedWithOldKey,
              mode,
              ObjectArrays.concat(values, key),
              /* routingValues= */ oldKey,
              bytes + YsonBinary.sizeOf(key));
    }
    if (row.bytes() > limits.elementBytes()) {
      throw new BadRowException(
          table,
          String.format(
              "the row has %d bytes, and a Dataflow stream can carry %d MiB in one; split the row,"
                  + " or write it from a batch job",
              row.bytes(), limits.elementBytes() >> 20),
          null);
    }
    return row;
  }
}
