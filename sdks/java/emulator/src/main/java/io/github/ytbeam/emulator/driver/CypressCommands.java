package io.github.ytbeam.emulator.driver;

import static io.github.ytbeam.emulator.error.Refusal.check;

import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.store.Consumers;
import io.github.ytbeam.emulator.store.Cypress;
import io.github.ytbeam.emulator.store.Cypress.IfExists;
import io.github.ytbeam.emulator.store.NodePath;
import io.github.ytbeam.emulator.store.Table;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.List;
import java.util.Map;

/** The commands that read and change nodes. */
record CypressCommands(Cypress cypress) {

  Reply get(Parameters parameters) {
    return value(parameters, cypress.get(path(parameters), attributes(parameters)));
  }

  Reply list(Parameters parameters) {
    List<Yson> names = cypress.list(path(parameters), attributes(parameters));
    long maxSize = parameters.number("max_size", Long.MAX_VALUE);
    return value(
        parameters,
        names.size() <= maxSize
            ? Yson.of(names)
            : Yson.of(names.stream().limit(maxSize).toList())
                .withAttributes(Map.of("incomplete", Yson.of(true))));
  }

  Reply exists(Parameters parameters) {
    return Reply.of("value", Yson.of(cypress.exists(path(parameters))));
  }

  Reply create(Parameters parameters) {
    return parameters.text("type", "").equals("queue_consumer")
        ? createConsumer(parameters)
        : createNode(parameters);
  }

  /** A consumer is a table with a fixed schema, which its creation also mounts. */
  private Reply createConsumer(Parameters parameters) {
    Yson attributes =
        Yson.of(parameters.find("attributes", Yson::asMap).orElse(Map.of()))
            .with("dynamic", Yson.of(true))
            .with("treat_as_queue_consumer", Yson.of(true))
            .with("schema", Consumers.SCHEMA);
    Reply created =
        createNode(
            new Parameters(
                Yson.of(parameters.values())
                    .with("type", Yson.of("table"))
                    .with("attributes", attributes)
                    .asMap()));
    cypress.updateTable(parameters.path(), Table::mounted);
    return created;
  }

  private Reply createNode(Parameters parameters) {
    parameters.refuseUnimplemented("ignore_type_mismatch", "lock_existing");
    String type = parameters.require("type", Yson::asString);
    if (!parameters.has("path")) {
      throw Refusal.notImplemented("objects without a path, such as \"%s\"", type);
    }
    boolean force = parameters.flag("force", false);
    boolean ignoreExisting = parameters.flag("ignore_existing", false);
    check(!(force && ignoreExisting), "Cannot specify both \"force\" and \"ignore_existing\"");
    String id =
        cypress.create(
            type,
            path(parameters),
            parameters.find("attributes", Yson::asMap).orElse(Map.of()),
            parameters.flag("recursive", false),
            force ? IfExists.REPLACE : ignoreExisting ? IfExists.KEEP : IfExists.FAIL);
    return Reply.of("node_id", Yson.of(id));
  }

  Reply set(Parameters parameters, Yson value) {
    cypress.set(
        path(parameters),
        value,
        parameters.flag("recursive", false),
        parameters.flag("force", false));
    return Reply.done();
  }

  Reply remove(Parameters parameters) {
    cypress.remove(
        path(parameters), parameters.flag("recursive", true), parameters.flag("force", false));
    return Reply.done();
  }

  private static NodePath path(Parameters parameters) {
    if (parameters.id("transaction_id").isPresent()) {
      throw Refusal.notImplemented("Cypress commands inside a transaction");
    }
    parameters.refuseUnimplemented("prerequisite_transaction_ids", "prerequisite_revisions");
    return parameters.path();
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
