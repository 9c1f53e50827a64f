package io.github.ytbeam.dynamic.version;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.batch.ChangeMerger;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Gathers what one transaction writes to a table with versions, and to its tombstones. */
final class VersionedWrites {
  private record Request(String path, Modification.Kind kind) {}

  private final VersionedTable table;
  private final Set<String> columnsOfEveryUpdate;
  private final List<Change> verbatim = new ArrayList<>();
  private final ListMultimap<Request, Yson> rows = LinkedListMultimap.create();

  VersionedWrites(VersionedTable table) {
    this.table = table;
    this.columnsOfEveryUpdate = table.columnsOfEveryUpdate();
  }

  Set<String> columnsOfEveryUpdate() {
    return columnsOfEveryUpdate;
  }

  void addVerbatim(Change change) {
    verbatim.add(change);
  }

  void addRow(Modification.Kind kind, Yson key, Map<String, Yson> values) {
    Map<String, Yson> row = new LinkedHashMap<>(key.asMap());
    row.putAll(values);
    rows.put(new Request(table.described().pathById(), kind), Yson.of(row));
  }

  /** Sets a key's tombstone, or given nothing removes it. */
  void addTombstone(Yson key, Optional<Yson> value) {
    addEntry(table.tombstones().keyOf(table.identityOf(key)), value);
  }

  void addRules(TableRules rules) {
    addEntry(table.tombstones().keyOfRules(), Optional.of(rules.toYson()));
  }

  List<Modification> requests() {
    List<Modification> requests =
        new ArrayList<>(ChangeMerger.merge(table.described().pathById(), verbatim));
    rows.asMap()
        .forEach(
            (request, some) ->
                requests.add(new Modification(request.path(), request.kind(), List.copyOf(some))));
    return requests;
  }

  private void addEntry(Yson key, Optional<Yson> value) {
    rows.put(
        new Request(
            table.tombstones().pathById(),
            value.isPresent() ? Modification.Kind.OVERWRITE : Modification.Kind.DELETE),
        value.map(present -> key.with(Tombstones.VALUE, present)).orElse(key));
  }
}
