package io.github.ytbeam.emulator.driver;

import static io.github.ytbeam.emulator.error.Refusal.check;
import static io.github.ytbeam.emulator.store.Tablets.AT_ONCE;
import static io.github.ytbeam.emulator.store.Tablets.State.FROZEN;
import static io.github.ytbeam.emulator.store.Tablets.State.MOUNTED;
import static io.github.ytbeam.emulator.store.Tablets.State.UNMOUNTED;

import com.google.common.primitives.Ints;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.statictable.StaticSchema;
import io.github.ytbeam.emulator.store.Cypress;
import io.github.ytbeam.emulator.store.MountDelay;
import io.github.ytbeam.emulator.store.NodePath;
import io.github.ytbeam.emulator.store.Table;
import io.github.ytbeam.emulator.store.Tablets;
import io.github.ytbeam.emulator.store.Tablets.Range;
import io.github.ytbeam.emulator.store.Tablets.State;
import io.github.ytbeam.emulator.store.User;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;

/** The commands that manage a table's tablets and schema. Only a mount can outlast its call. */
record TableCommands(Cypress cypress, MountDelay mountDelay) {

  void mountAtOnce(NodePath path, User user) {
    checkMayMount(path, user);
    cypress.updateTable(path, Table::mounted);
  }

  Reply mount(Parameters parameters) {
    checkMayMount(parameters.path(), parameters.user());
    return transition(
        parameters,
        Set.of(UNMOUNTED),
        parameters.flag("freeze", false) ? FROZEN : MOUNTED,
        mountDelay.begin());
  }

  Reply unmount(Parameters parameters) {
    Set<State> from =
        parameters.flag("force", false) ? EnumSet.allOf(State.class) : Set.of(MOUNTED, FROZEN);
    return transition(parameters, from, UNMOUNTED, AT_ONCE);
  }

  Reply freeze(Parameters parameters) {
    return transition(parameters, Set.of(MOUNTED), FROZEN, AT_ONCE);
  }

  Reply unfreeze(Parameters parameters) {
    return transition(parameters, Set.of(FROZEN), MOUNTED, AT_ONCE);
  }

  Reply reshard(Parameters parameters) {
    check(
        parameters.has("pivot_keys") != parameters.has("tablet_count"),
        "Must specify either \"pivot_keys\" or \"tablet_count\"");
    parameters.refuseUnimplemented("enable_slicing");
    useBundle(parameters.path(), parameters.user());
    return update(
        parameters,
        table ->
            table.isSorted() || parameters.has("pivot_keys") || parameters.flag("uniform", false)
                ? table.reshard(range(parameters, table), newPivots(parameters, table))
                : table.reshard(
                    range(parameters, table), parameters.require("tablet_count", Yson::asLong)));
  }

  Reply alter(Parameters parameters) {
    parameters.refuseUnimplemented(
        "schema_id", "upstream_replica_id", "schema_modification", "replication_progress");
    NodePath path = parameters.path();
    boolean dynamic = cypress.read(parameters.access(), tree -> tree.table(path)).dynamic();
    if (parameters.flag("dynamic", dynamic) != dynamic) {
      throw Refusal.notImplemented("changes between static and dynamic tables");
    }
    if (dynamic) {
      return update(
          parameters, table -> parameters.find("schema", table::withSchema).orElse(table));
    }
    parameters
        .find("schema", StaticSchema::declared)
        .ifPresent(
            schema ->
                cypress.change(
                    parameters.access(),
                    tree ->
                        tree.write(
                            path,
                            tree.reader().contents(path).orElseThrow().withSchema(schema),
                            false)));
    return Reply.done();
  }

  Reply pivotKeys(Parameters parameters) {
    Table table = cypress.table(parameters.path()).sortedDynamic();
    table.checkHasTablets();
    if (parameters.flag("represent_key_as_list", false)) {
      return new Reply.Value(table.tablets().pivots().toYson());
    }
    List<Yson> pivots = new ArrayList<>();
    for (List<Yson> key : table.tablets().pivots().keys()) {
      Map<String, Yson> named = new LinkedHashMap<>();
      key.forEach(value -> named.put(table.schema().columns().get(named.size()).name(), value));
      pivots.add(Yson.of(named));
    }
    return new Reply.Value(Yson.of(pivots));
  }

  private static List<List<Yson>> newPivots(Parameters parameters, Table table) {
    boolean uniform = parameters.flag("uniform", false);
    if (parameters.has("pivot_keys")) {
      check(!uniform, "\"uniform\" can be specified only with \"tablet_count\"");
      return parameters.require(
          "pivot_keys", keys -> keys.asList().stream().map(Yson::asList).toList());
    }
    if (!uniform) {
      throw Refusal.notImplemented("\"tablet_count\" without \"uniform\"");
    }
    return Tablets.uniformPivots(
        table.sortedDynamic().schema(), parameters.require("tablet_count", Yson::asLong));
  }

  private Reply transition(
      Parameters parameters, Set<State> from, State to, BooleanSupplier arrived) {
    useBundle(parameters.path(), parameters.user());
    return update(
        parameters,
        table ->
            table.withTablets(
                table.tablets().transition(range(parameters, table), from, to, arrived)));
  }

  private void checkMayMount(NodePath path, User user) {
    check(!useBundle(path, user).isEmpty(), "No healthy tablet cells in the bundle of %s", path);
  }

  /** Checks the permissions that every change of tablets needs, and returns the bundle's cells. */
  private List<String> useBundle(NodePath path, User user) {
    return cypress.read(
        new Cypress.Access(Optional.empty(), /* touches= */ false, user),
        tree -> {
          tree.table(path).checkHasTablets();
          tree.require("mount", path);
          return tree.useBundleOf(path);
        });
  }

  private Reply update(Parameters parameters, UnaryOperator<Table> change) {
    cypress.updateTable(parameters.path(), change);
    return Reply.done();
  }

  private static Range range(Parameters parameters, Table table) {
    Range whole = table.tablets().whole();
    return new Range(
        Ints.saturatedCast(parameters.number("first_tablet_index", whole.first())),
        Ints.saturatedCast(parameters.number("last_tablet_index", whole.last())));
  }
}
