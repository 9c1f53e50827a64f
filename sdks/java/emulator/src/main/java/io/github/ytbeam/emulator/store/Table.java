package io.github.ytbeam.emulator.store;

import static io.github.ytbeam.emulator.error.Refusal.check;
import static io.github.ytbeam.protocol.error.ErrorCode.INVALID_SCHEMA_VALUE;
import static io.github.ytbeam.protocol.error.ErrorCode.TABLET_NOT_MOUNTED;

import com.google.common.collect.ImmutableSet;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.query.Functions;
import io.github.ytbeam.emulator.schema.SchemaChange;
import io.github.ytbeam.emulator.schema.SchemaRules;
import io.github.ytbeam.emulator.store.Tablets.State;
import io.github.ytbeam.emulator.store.Tablets.Tablet;
import io.github.ytbeam.protocol.query.ComputedKeys;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/**
 * A table at one moment. Only its rows change; any other change makes a new {@code Table}. A sorted
 * dynamic table keeps them in {@code rows}, and an ordered one in {@code queue}. The rows and the
 * current schema of a static table belong to its node.
 */
public record Table(
    String id,
    String path,
    boolean dynamic,
    Atomicity atomicity,
    String commitOrdering,
    Layout layout,
    Tablets tablets,
    SortedRows rows,
    OrderedRows queue,
    Role role) {
  static final ImmutableSet<String> CREATION_ATTRIBUTES =
      ImmutableSet.of(
          "dynamic", "schema", "atomicity", "commit_ordering", "pivot_keys", "tablet_count");

  /**
   * A valid schema, and what follows from it.
   *
   * @param attribute the schema as the server reports it
   */
  public record Layout(
      Yson attribute, TableSchema schema, ComputedKeys computedKeys, List<String> lockGroups) {
    private static Layout of(Yson declared, boolean dynamic) {
      try {
        Yson attribute = SchemaRules.normalize(declared, dynamic);
        TableSchema schema = TableSchema.parse(attribute);
        return new Layout(
            attribute,
            schema,
            ComputedKeys.compile(schema, Functions.BY_NAME),
            SchemaRules.lockGroups(schema));
      } catch (Refusal | IllegalArgumentException e) {
        throw Refusal.from(e)
            .within(INVALID_SCHEMA_VALUE.number(), "New table schema is not valid");
      }
    }
  }

  static Table create(String id, String path, Map<String, Yson> attributes, Role role) {
    boolean dynamic = attributes.getOrDefault("dynamic", Yson.of(false)).asBoolean();
    check(!dynamic || attributes.containsKey("schema"), "A dynamic table must have a \"schema\"");

    Yson weak = Yson.of(List.of()).withAttributes(Map.of("strict", Yson.of(false)));
    Layout layout = Layout.of(attributes.getOrDefault("schema", weak), dynamic);
    Table table =
        new Table(
            id,
            path,
            dynamic,
            Atomicity.FULL,
            role.nodeType().equals(Node.TABLE) ? "weak" : "strong",
            layout,
            Tablets.one(),
            new SortedRows(layout.schema()),
            new OrderedRows(layout.schema()),
            role);
    if (attributes.containsKey("atomicity")) {
      table = table.withAtomicity(attributes.get("atomicity"));
    }
    if (attributes.containsKey("commit_ordering")) {
      table = table.withCommitOrdering(attributes.get("commit_ordering"));
    }
    if (attributes.containsKey("tablet_count")) {
      if (table.isSorted()) {
        throw Refusal.notImplemented("\"tablet_count\" at creation; give \"pivot_keys\"");
      }
      table = table.reshard(table.tablets.whole(), attributes.get("tablet_count").asLong());
    }
    Yson pivots = attributes.get("pivot_keys");
    return pivots == null
        ? table
        : table.reshard(table.tablets.whole(), pivots.asList().stream().map(Yson::asList).toList());
  }

  public TableSchema schema() {
    return layout.schema();
  }

  public Table withTablets(Tablets changed) {
    check(dynamic, "Table %s is not dynamic", path);
    checkHasTablets();
    return new Table(
        id, path, dynamic, atomicity, commitOrdering, layout, changed, rows, queue, role);
  }

  /** Returns this table with every tablet mounted, at once. */
  public Table mounted() {
    return withTablets(
        tablets.transition(
            tablets.whole(), Set.of(State.UNMOUNTED), State.MOUNTED, Tablets.AT_ONCE));
  }

  public Table reshard(Tablets.Range range, List<List<Yson>> pivots) {
    checkHasTablets();
    check(!role.holdsLog(), "Cannot reshard non-empty table of type \"%s\"", role.nodeType());
    return sortedDynamic().withTablets(tablets.reshard(range, pivots, schema()));
  }

  /** Changes the number of an ordered table's tablets in a range. */
  public Table reshard(Tablets.Range range, long count) {
    Tablets changed = orderedDynamic().tablets.resize(range, count);
    return new Table(
        id,
        path,
        dynamic,
        atomicity,
        commitOrdering,
        layout,
        changed,
        rows,
        queue.reshard(range, (int) count),
        role);
  }

  public Table withSchema(Yson declared) {
    tablets.checkUnmounted(tablets.whole(), "change table schema");
    Layout changed = Layout.of(declared, dynamic);
    SchemaChange.validate(schema(), changed.schema());
    return new Table(
        id,
        path,
        dynamic,
        atomicity,
        commitOrdering,
        changed,
        tablets,
        rows.rewrite(changed.schema()),
        queue.rewrite(changed.schema()),
        role);
  }

  public Table requireDynamic() {
    check(dynamic, "Table %s is not dynamic", path);
    return this;
  }

  public Table sortedDynamic() {
    check(requireDynamic().isSorted(), "Table %s is not sorted", path);
    return this;
  }

  public Table orderedDynamic() {
    check(!requireDynamic().isSorted(), "Table %s is not ordered", path);
    return this;
  }

  public boolean isSorted() {
    return !schema().keyColumns().isEmpty();
  }

  public void checkHasTablets() {
    check(role.hasTablets(), "Table %s of type \"%s\" has no tablets", path, role.nodeType());
  }

  /** Returns the table that has this one's rows as of a timestamp: itself, or a replica. */
  Table holderOfRows(long timestamp) {
    if (role instanceof Replica replica && replica.isQueue()) {
      throw Refusal.notImplemented("reads of queue replicas, such as %s", path);
    }
    return role instanceof ReplicaSet replicas ? replicas.inSyncTable(path, timestamp) : this;
  }

  Table withAtomicity(Yson name) {
    checkHasTablets();
    tablets.checkUnmounted(tablets.whole(), "change table atomicity mode");
    Atomicity changed =
        Arrays.stream(Atomicity.values())
            .filter(each -> each.toString().equals(name.asString()))
            .findFirst()
            .orElseThrow(() -> Refusal.of("Invalid atomicity \"%s\"", name.asString()));
    return new Table(
        id, path, dynamic, changed, commitOrdering, layout, tablets, rows, queue, role);
  }

  /** Commits are applied one at a time, so the rows land in order under either mode. */
  Table withCommitOrdering(Yson name) {
    checkHasTablets();
    tablets.checkUnmounted(tablets.whole(), "change table commit ordering mode");
    String mode = name.asString();
    check(mode.equals("weak") || mode.equals("strong"), "Invalid commit ordering \"%s\"", mode);
    return new Table(id, path, dynamic, atomicity, mode, layout, tablets, rows, queue, role);
  }

  int randomMountedTablet() {
    int[] mounted =
        IntStream.range(0, tablets.all().size())
            .filter(i -> tablets.all().get(i).state() == State.MOUNTED)
            .toArray();
    if (mounted.length == 0) {
      throw Refusal.of(TABLET_NOT_MOUNTED, "Table %s has no mounted tablets", path);
    }
    return mounted[ThreadLocalRandom.current().nextInt(mounted.length)];
  }

  /** Checks that a tablet serves at least as much as one in the {@code needed} state does. */
  void checkServes(int index, State needed) {
    Tablet tablet = tablets.all().get(index);
    State state = tablet.state();
    if (state.compareTo(needed) < 0) {
      throw Refusal.of(
              TABLET_NOT_MOUNTED,
              "Tablet %s of table %s is in \"%s\" state",
              tablet.id(),
              path,
              state)
          .with("tablet_id", Yson.of(tablet.id()))
          .with("is_tablet_unmounted", Yson.of(state == State.UNMOUNTED));
    }
  }

  void checkRetains(long timestamp) {
    check(
        timestamp >= rows.retainedTimestamp(),
        "Timestamp %d is less than tablet %s retained timestamp %d",
        timestamp,
        tablets.all().get(0).id(),
        rows.retainedTimestamp());
  }

  void checkAllReadable() {
    for (int i = 0; i < tablets.all().size(); i++) {
      checkServes(i, State.FROZEN);
    }
  }

  Map<String, Yson> attributes(List<String> cells) {
    Map<String, Yson> attributes = new LinkedHashMap<>();
    attributes.put("dynamic", Yson.of(dynamic));
    if (dynamic) {
      attributes.put("sorted", Yson.of(isSorted()));
      attributes.put("schema", layout.attribute());
      attributes.put("schema_mode", Yson.of("strong"));
    }
    if (role.hasTablets()) {
      attributes.putAll(storageAttributes(cells));
    }
    attributes.putAll(role.attributes());
    return attributes;
  }

  private Map<String, Yson> storageAttributes(List<String> cells) {
    Map<String, Yson> attributes = new LinkedHashMap<>();
    attributes.put("atomicity", Yson.of(atomicity.toString()));
    attributes.put("commit_ordering", Yson.of(commitOrdering));
    if (dynamic && isSorted()) {
      attributes.put(
          "key_columns",
          Yson.of(schema().keyColumns().stream().map(key -> Yson.of(key.name())).toList()));
    }
    if (dynamic) {
      attributes.put("upstream_replica_id", Yson.of(Ids.NONE));
      attributes.put("chunk_count", Yson.of(0));
      attributes.put("tablet_count", Yson.of(tablets.all().size()));
      attributes.put("tablet_state", Yson.of(tablets.state()));
      attributes.put("tablets", tablets.describe(isSorted(), cells));
      if (isSorted()) {
        attributes.put("pivot_keys", tablets.pivots().toYson());
      }
    }
    return attributes;
  }
}
