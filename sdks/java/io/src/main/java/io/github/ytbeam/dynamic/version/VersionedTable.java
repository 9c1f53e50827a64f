package io.github.ytbeam.dynamic.version;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.dynamic.table.DynamicTable;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.beam.sdk.annotations.Internal;

/** A table with versions, as one attempt to change it sees it. */
@Internal
public record VersionedTable(DynamicTable described, Tombstones tombstones, VersionSpec spec) {

  /**
   * Returns the latest time among some changes, in milliseconds, by their first version column that
   * holds a time.
   */
  public OptionalLong newestTimeIn(List<Change> changes) {
    for (String name : spec.columns()) {
      ColumnType type =
          described.schema().columns().get(described.schema().indexOf(name)).type().present();
      boolean inMicros = type == SimpleType.TIMESTAMP || type == SimpleType.TIMESTAMP64;
      if (inMicros || type == SimpleType.DATETIME || type == SimpleType.DATETIME64) {
        TimeUnit unit = inMicros ? TimeUnit.MICROSECONDS : TimeUnit.SECONDS;
        return changes.stream()
            .mapToLong(change -> unit.toMillis(change.valueOf(name).asLong()))
            .max();
      }
    }
    return OptionalLong.empty();
  }

  /** Returns the {@link Change#identity} of a key that is given by its columns' names. */
  List<Yson> identityOf(Yson key) {
    return Change.identityOf(
        described.schema().keyColumns().stream()
            .filter(column -> !column.isComputed())
            .map(column -> key.getOrDefault(column.name(), Yson.entity()))
            .toList());
  }

  List<String> valueColumns() {
    TableSchema schema = described.schema();
    return schema.names().subList(schema.keyColumns().size(), schema.names().size());
  }

  /**
   * The server wants the required columns in every write, and the version makes writers conflict in
   * any lock group.
   */
  Set<String> columnsOfEveryUpdate() {
    Set<String> names = new LinkedHashSet<>(spec.columns());
    described.schema().columns().stream()
        .filter(column -> column.isRequired() && !column.isKey())
        .forEach(column -> names.add(column.name()));
    return names;
  }

  /** Reads the histories of some keys, with these columns of their rows. */
  List<KeyHistory> read(
      TabletTransaction transaction,
      List<Yson> keys,
      List<String> columns,
      List<Optional<Yson>> theirTombstones)
      throws IOException, InterruptedException {
    List<Optional<Yson>> rows = transaction.lookupRows(described.pathById(), keys, columns);
    List<KeyHistory> histories = new ArrayList<>(keys.size());
    for (int i = 0; i < keys.size(); i++) {
      Tombstone tombstone = theirTombstones.get(i).map(Tombstone::parse).orElse(Tombstone.NONE);
      spec.checkFits(tombstone.floor());
      histories.add(new KeyHistory(keys.get(i), rows.get(i).map(this::valuesOf), tombstone, spec));
    }
    return histories;
  }

  /** Like the other {@code read}, but looks the tombstones up too. */
  List<KeyHistory> read(TabletTransaction transaction, List<Yson> keys, List<String> columns)
      throws IOException, InterruptedException {
    return read(
        transaction,
        keys,
        columns,
        tombstones.read(
            transaction, keys.stream().map(key -> tombstones.keyOf(identityOf(key))).toList()));
  }

  /** Gives histories all the columns of their stored rows. */
  void readValues(TabletTransaction transaction, List<KeyHistory> histories)
      throws YtException, InterruptedException {
    if (!histories.isEmpty()) {
      List<Optional<Yson>> rows =
          transaction.lookupRows(described.pathById(), Lists.transform(histories, KeyHistory::key));
      for (int i = 0; i < rows.size(); i++) {
        rows.get(i).map(this::valuesOf).ifPresent(histories.get(i)::setStoredValues);
      }
    }
  }

  TableRules rulesIn(Optional<Yson> stored) throws IOException {
    TableRules rules = stored.map(TableRules::parse).orElse(TableRules.NONE);
    spec.checkFits(rules.truncatedBelow());
    return rules;
  }

  private Map<String, Yson> valuesOf(Yson row) {
    TableSchema schema = described.schema();
    return Maps.filterKeys(
        row.asMap(),
        name -> schema.indexOf(name) < 0 || schema.indexOf(name) >= schema.keyColumns().size());
  }
}
