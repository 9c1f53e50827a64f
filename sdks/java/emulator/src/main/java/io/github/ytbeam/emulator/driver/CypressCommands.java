package io.github.ytbeam.emulator.driver;

import static io.github.ytbeam.emulator.error.Refusal.check;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.store.Consumers;
import io.github.ytbeam.emulator.store.Cypress;
import io.github.ytbeam.emulator.store.Ids;
import io.github.ytbeam.emulator.store.NodeEditor;
import io.github.ytbeam.emulator.store.NodeEditor.IfExists;
import io.github.ytbeam.emulator.store.NodeEditor.Place;
import io.github.ytbeam.emulator.store.NodeLock;
import io.github.ytbeam.emulator.store.NodePath;
import io.github.ytbeam.emulator.store.NodeReader;
import io.github.ytbeam.emulator.store.User;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The commands that read, change and lock nodes. */
record CypressCommands(Cypress cypress, TableCommands tables) {

  Reply get(Parameters parameters) {
    return value(
        parameters,
        cypress.read(
            parameters.access(),
            tree -> {
              Yson node = tree.get(parameters.path(), attributes(parameters));
              // An empty filter is not the same as none, which lets every attribute pass.
              boolean wantsNone =
                  parameters.has("attributes")
                      && attributes(parameters).isEmpty()
                      && List.of().equals(parameters.path().attribute());
              return wantsNone ? Yson.of(Map.of()) : node;
            }));
  }

  Reply list(Parameters parameters) {
    List<Yson> names =
        cypress.read(
            parameters.access(), tree -> tree.list(parameters.path(), attributes(parameters)));
    long maxSize = parameters.number("max_size", Long.MAX_VALUE);
    return value(
        parameters,
        names.size() <= maxSize
            ? Yson.of(names)
            : Yson.of(names.stream().limit(maxSize).toList())
                .withAttributes(Map.of("incomplete", Yson.of(true))));
  }

  Reply exists(Parameters parameters) {
    boolean exists = cypress.read(parameters.access(), tree -> tree.exists(parameters.path()));
    return Reply.of("value", Yson.of(exists));
  }

  Reply checkPermission(Parameters parameters) {
    User user = new User(parameters.require("user", Yson::asString));
    String permission = parameters.require("permission", Yson::asString);
    parameters.refuseUnimplemented("columns");
    check(user.equals(User.ROOT) || user.equals(User.ORDINARY), "No such user \"%s\"", user.name());
    Cypress.Access unseen =
        new Cypress.Access(parameters.id("transaction_id"), /* touches= */ false, User.ROOT);
    User.Verdict verdict =
        cypress.read(unseen, tree -> tree.judge(user, permission, parameters.path()));
    Yson reply = Yson.of(Map.of("action", Yson.of(verdict.isAllowed() ? "allow" : "deny")));
    return new Reply.Value(
        verdict
            .denier()
            .map(denier -> reply.with("object_name", Yson.of("node " + denier.path())))
            .orElse(reply));
  }

  Reply create(Parameters parameters) {
    parameters.refuseUnimplemented("ignore_type_mismatch", "lock_existing");
    String type = parameters.require("type", Yson::asString);
    if (!parameters.has("path")) {
      throw Refusal.notImplemented("objects without a path, such as \"%s\"", type);
    }
    Place place = place(parameters, "path");
    Map<String, Yson> attributes = parameters.section("attributes").values();
    return type.equals("queue_consumer")
        ? createConsumer(parameters, place, attributes)
        : newNode(parameters, tree -> tree.create(type, place, attributes));
  }

  Reply set(Parameters parameters, Yson value) {
    boolean recursive = parameters.flag("recursive", false);
    boolean force = parameters.flag("force", false);
    changeIfUnchanged(parameters, tree -> tree.set(parameters.path(), value, recursive, force));
    return Reply.done();
  }

  Reply remove(Parameters parameters) {
    boolean recursive = parameters.flag("recursive", true);
    boolean force = parameters.flag("force", false);
    changeIfUnchanged(parameters, tree -> tree.remove(parameters.path(), recursive, force));
    return Reply.done();
  }

  Reply copy(Parameters parameters) {
    parameters.refuseUnimplemented("lock_existing");
    Place place = place(parameters, "destination_path");
    return newNode(
        parameters,
        tree -> tree.copy(parameters.path("source_path"), place, preserved(parameters, Set.of())));
  }

  Reply move(Parameters parameters) {
    parameters.refuseUnimplemented("ignore_existing");
    Place place = place(parameters, "destination_path");
    Set<String> preserved = preserved(parameters, Set.of("creation_time"));
    return newNode(parameters, tree -> tree.move(parameters.path("source_path"), place, preserved));
  }

  Reply lock(Parameters parameters) {
    parameters.refuseUnimplemented("waitable");
    NodeLock.Mode mode = parameters.choice("mode", NodeLock.Mode.EXCLUSIVE);
    Optional<NodeLock> child = parameters.find("child_key", Yson::asString).map(NodeLock::onChild);
    Optional<NodeLock> attribute =
        parameters.find("attribute_key", Yson::asString).map(NodeLock::onAttribute);
    check(
        child.isEmpty() || attribute.isEmpty(),
        "Cannot specify both \"child_key\" and \"attribute_key\"");
    NodeLock lock = child.or(() -> attribute).orElseGet(() -> new NodeLock(mode, ""));
    check(
        lock.mode() == mode,
        "\"child_key\" and \"attribute_key\" can only be specified for shared locks");
    Cypress.Locked locked = cypress.lock(parameters.access(), parameters.path(), lock);
    return new Reply.Value(
        Yson.of(
            ImmutableMap.of(
                "lock_id", Yson.of(Ids.LOCK.next()),
                "node_id", Yson.of(locked.nodeId()),
                "revision", Yson.unsigned(locked.revision()))));
  }

  /** Makes a change unless a node of {@code prerequisite_revisions} has another revision. */
  private void changeIfUnchanged(Parameters parameters, Consumer<NodeEditor> command) {
    String name = "prerequisite_revisions";
    List<Yson> prerequisites = parameters.find(name, Yson::asList).orElse(List.of());
    if (!prerequisites.isEmpty() && parameters.id("transaction_id").isPresent()) {
      throw Refusal.notImplemented("prerequisite revisions inside a transaction");
    }
    cypress.change(
        new Parameters(
                Maps.filterKeys(parameters.values(), key -> !key.equals(name)), parameters.user())
            .access(),
        tree -> {
          prerequisites.forEach(node -> checkRevision(tree.reader(), new Parameters(node.asMap())));
          command.accept(tree);
        });
  }

  private static void checkRevision(NodeReader tree, Parameters prerequisite) {
    String path = prerequisite.require("path", Yson::asString);
    if (!tree.exists(prerequisite.path())) {
      throw Refusal.of(
          ErrorCode.PREREQUISITE_CHECK_FAILED,
          "Prerequisite check failed: failed to resolve path %s",
          path);
    }
    long expected = prerequisite.require("revision", Yson::asLong);
    long found = tree.get(NodePath.parse(path + "/@revision"), List.of()).asLong();
    if (found != expected) {
      throw Refusal.of(
          ErrorCode.PREREQUISITE_CHECK_FAILED,
          "Prerequisite check failed: node %s revision mismatch: expected %x, found %x",
          path,
          expected,
          found);
    }
  }

  /** A consumer is a table with a fixed schema, which its creation also mounts. */
  private Reply createConsumer(Parameters parameters, Place place, Map<String, Yson> given) {
    if (parameters.id("transaction_id").isPresent()) {
      throw Refusal.notImplemented("creating a consumer inside a transaction");
    }
    Yson attributes =
        Yson.of(given)
            .with("dynamic", Yson.of(true))
            .with("treat_as_queue_consumer", Yson.of(true))
            .with("schema", Consumers.SCHEMA);
    Reply created = newNode(parameters, tree -> tree.create("table", place, attributes.asMap()));
    tables.mountAtOnce(place.path(), parameters.user());
    return created;
  }

  private Reply newNode(Parameters parameters, Function<NodeEditor, String> command) {
    String id = cypress.edit(parameters.access(), command);
    return Reply.of("node_id", Yson.of(id));
  }

  private static Place place(Parameters parameters, String name) {
    boolean force = parameters.flag("force", false);
    boolean ignoreExisting = parameters.flag("ignore_existing", false);
    check(!(force && ignoreExisting), "Cannot specify both \"force\" and \"ignore_existing\"");
    return new Place(
        parameters.path(name),
        parameters.flag("recursive", false),
        force ? IfExists.REPLACE : ignoreExisting ? IfExists.KEEP : IfExists.FAIL);
  }

  private static Set<String> preserved(Parameters parameters, Set<String> byDefault) {
    return Stream.of("creation_time", "modification_time", "expiration_time", "expiration_timeout")
        .filter(name -> parameters.flag("preserve_" + name, byDefault.contains(name)))
        .collect(Collectors.toSet());
  }

  private static List<String> attributes(Parameters parameters) {
    if (parameters.values().get("attributes") instanceof Yson.MapNode filter) {
      Parameters parts = new Parameters(filter.entries());
      parts.refuseUnimplemented("paths");
      return parts.names("keys").orElse(List.of());
    }
    return parameters.names("attributes").orElse(List.of());
  }

  private static Reply value(Parameters parameters, Yson value) {
    return parameters.flag("return_only_value", false)
        ? new Reply.Value(value)
        : Reply.of("value", value);
  }
}
