package io.github.ytbeam.dynamic.table;

import com.google.common.collect.Lists;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.batch.ChangeMerger;
import io.github.ytbeam.batch.StoredColumn;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.client.SystemColumns;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.Freshness;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.schema.ValueType;
import io.github.ytbeam.protocol.yson.MapShape;
import io.github.ytbeam.protocol.yson.PackedValues;
import io.github.ytbeam.protocol.yson.Yson;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.annotations.Internal;

/** The parts of a write that differ between a sorted table and a queue. */
@Internal
public sealed interface TableKind extends Serializable {
  /** Asks the master to describe a table, and fails if the path is of another kind. */
  default DynamicTable fetch(YtClient client, String path, Freshness freshness)
      throws YtException, InterruptedException {
    return DynamicTable.fetch(client, path, /* sorted= */ this instanceof Sorted, freshness);
  }

  /** Returns each reason why a table of this kind does not suit the write, with its remedy. */
  List<String> problemsWith(DynamicTable table);

  Router router(DynamicTable table);

  List<Modification> requests(DynamicTable table, List<Change> rows);

  /** A sorted table, where each change applies to the row with its key. */
  record Sorted() implements TableKind {

    @Override
    public List<String> problemsWith(DynamicTable table) {
      return List.of();
    }

    @Override
    public Router router(DynamicTable table) {
      return new ShardRouter(table.schema(), table.pivots());
    }

    @Override
    public List<Modification> requests(DynamicTable table, List<Change> rows) {
      return ChangeMerger.merge(table.pathById(), rows);
    }
  }

  /**
   * A queue, to which rows are appended.
   *
   * @param routingKey the columns that pick a row's tablet; if empty, the proxy picks any mounted
   *     one
   */
  record Ordered(List<String> routingKey) implements TableKind {

    @Override
    public List<String> problemsWith(DynamicTable table) {
      List<String> problems = new ArrayList<>();
      for (String name : routingKey) {
        int index = table.schema().indexOf(name);
        ValueType type = index < 0 ? null : table.schema().columns().get(index).type().valueType();
        if (type == null
            || !EnumSet.of(ValueType.INT64, ValueType.UINT64, ValueType.BOOLEAN, ValueType.STRING)
                .contains(type)) {
          problems.add(
              "The queue has no column \""
                  + name
                  + "\" of a type that farm_hash takes: an integer, a boolean or a string; correct "
                  + OptionName.ROUTING_KEY.inAnyFrontEnd());
        }
      }
      if (!routingKey.isEmpty() && table.kind() == DynamicTable.Kind.CHAOS) {
        problems.add(
            "A chaos table has no tablets of its own; drop "
                + OptionName.ROUTING_KEY.inAnyFrontEnd());
      }
      return problems;
    }

    @Override
    public Router router(DynamicTable table) {
      return new QueueRouter(table.schema(), routingKey, table.tabletCount());
    }

    @Override
    public List<Modification> requests(DynamicTable table, List<Change> rows) {
      Router router = router(table);
      Map<List<StoredColumn>, MapShape> shapes = new HashMap<>();
      List<Yson> appended = new ArrayList<>(rows.size());
      // The rows stay packed, since as maps a joined transaction would take many times its size.
      for (Change change : rows) {
        PackedValues values = change.values();
        if (!routingKey.isEmpty()) {
          List<Yson> routed = new ArrayList<>(values);
          routed.add(Yson.of(router.tabletOf(change)));
          values = PackedValues.of(routed);
        }
        appended.add(shapes.computeIfAbsent(change.columns(), this::shapeOf).of(values));
      }
      return List.of(new Modification(table.pathById(), Modification.Kind.OVERWRITE, appended));
    }

    private MapShape shapeOf(List<StoredColumn> columns) {
      List<String> names = new ArrayList<>(Lists.transform(columns, StoredColumn::name));
      if (!routingKey.isEmpty()) {
        names.add(SystemColumns.TABLET_INDEX);
      }
      return new MapShape(names);
    }
  }
}
