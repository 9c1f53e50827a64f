package io.github.ytbeam.emulator.driver;

import static io.github.ytbeam.emulator.error.Refusal.check;

import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.statictable.ChunkWriter;
import io.github.ytbeam.emulator.statictable.Concatenation;
import io.github.ytbeam.emulator.statictable.Contents;
import io.github.ytbeam.emulator.statictable.StaticSchema;
import io.github.ytbeam.emulator.statictable.TableRead;
import io.github.ytbeam.emulator.statictable.Upload;
import io.github.ytbeam.emulator.store.Cypress;
import io.github.ytbeam.emulator.store.Cypress.Access;
import io.github.ytbeam.emulator.store.NodeLock;
import io.github.ytbeam.emulator.store.NodePath;
import io.github.ytbeam.emulator.store.NodeReader;
import io.github.ytbeam.protocol.schema.RowLimits;
import io.github.ytbeam.protocol.yson.Yson;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The commands that write and read the rows of static tables. */
record StaticTableCommands(Cypress cypress) {
  private static final long DEFAULT_MAX_ROW_WEIGHT = 16 << 20;
  private static final long DEFAULT_MAX_KEY_WEIGHT = 16 << 10;
  private static final Duration UPLOAD_TIMEOUT = Duration.ofHours(1);

  Reply read(Parameters parameters) {
    RichPathText source = parameters.require("path", RichPathText::parse);
    Parameters selectors = source.attributes();
    selectors.refuseUnimplemented(
        "rename_columns", "timestamp", "retention_timestamp", "transaction_id");
    parameters.section("table_reader").refuseUnimplemented("sampling_rate");
    Parameters controls = parameters.section("control_attributes");
    controls.refuseUnimplemented(
        "enable_key_switch", "enable_tablet_index", "enable_end_of_stream");
    TableRead read =
        new TableRead(
            cypress.read(pinged(parameters), tree -> contents(tree, source.path())),
            selectors.names("columns").map(Set::copyOf),
            // The limits of a single range may stand among the attributes themselves.
            selectors
                .find("ranges", Yson::asList)
                .orElseGet(() -> List.of(Yson.of(selectors.values()))));
    List<Yson> items =
        read.items(
            new TableRead.Controls(
                controls.flag("enable_table_index", false),
                controls.flag("enable_range_index", false),
                controls.flag("enable_row_index", false)));
    return new Reply.Items(
        parameters.flag("start_row_index_only", false) ? List.of() : items, read.parameters());
  }

  /** As on a server, an upload has a transaction of its own, whose lock outlasts the parsing. */
  Reply write(Request request) {
    Parameters parameters = request.parameters();
    RichPathText target = parameters.require("path", RichPathText::parse);
    Upload upload = upload(target.attributes());
    String id =
        cypress.transactions().start(pinged(parameters).transaction(), UPLOAD_TIMEOUT, Map.of());
    try {
      Access access = new Access(Optional.of(id), true);
      NodePath table = target.path();
      StaticSchema schema =
          cypress.read(access, tree -> lockForUpload(tree, access, table, upload));
      ChunkWriter writer = new ChunkWriter(schema, limits(parameters.section("table_writer")));
      new RowParser(request, schema.table().columns()).parseNamed(writer::add);
      cypress.change(access, tree -> tree.write(table, writer.finish(), upload.append()));
      cypress.transactions().commit(id, () -> {});
    } finally {
      cypress.transactions().abort(id);
    }
    return Reply.done();
  }

  Reply concatenate(Parameters parameters) {
    check(!parameters.flag("retry", false), "\"concatenate\" command is not retriable");
    parameters.refuseUnimplemented("uniqualize_chunks");
    List<RichPathText> sources =
        parameters.require("source_paths", Yson::asList).stream().map(RichPathText::parse).toList();
    sources.forEach(
        source -> source.attributes().refuseUnimplemented("columns", "ranges", "transaction_id"));
    RichPathText target = parameters.require("destination_path", RichPathText::parse);
    target.attributes().refuseUnimplemented("schema", "sorted_by", "transaction_id");
    boolean append = target.attributes().flag("append", false);
    cypress.change(
        parameters.access(),
        tree -> {
          List<Contents> inputs =
              sources.stream().map(source -> contents(tree.reader(), source.path())).toList();
          tree.write(
              target.path(),
              Concatenation.of(inputs, contents(tree.reader(), target.path()), append),
              append);
        });
    return Reply.done();
  }

  private StaticSchema lockForUpload(
      NodeReader tree, Access access, NodePath table, Upload upload) {
    StaticSchema schema = upload.schemaFor(contents(tree, table));
    cypress.lock(access, table, upload.isShared(schema) ? NodeLock.SHARED : NodeLock.EXCLUSIVE);
    return schema;
  }

  /** A proxy keeps the transaction of a reader or a writer alive while it works. */
  private Access pinged(Parameters parameters) {
    Access access = parameters.access();
    boolean ancestorsToo = parameters.flag("ping_ancestor_transactions", false);
    access.transaction().ifPresent(id -> cypress.transactions().ping(id, ancestorsToo));
    return access;
  }

  private static Upload upload(Parameters attributes) {
    attributes.refuseUnimplemented(
        "transaction_id", "create", "chunk_sort_columns", "chunk_key_column_count");
    boolean append = attributes.flag("append", false);
    for (String name : List.of("optimize_for", "compression_codec", "erasure_codec")) {
      check(
          !(append && attributes.has(name)),
          "YPath attributes \"append\" and \"%s\" are not compatible",
          name);
    }
    return new Upload(
        append,
        attributes.find("schema", StaticSchema::declared),
        attributes.find("sorted_by", StaticTableCommands::sortColumns).orElse(List.of()));
  }

  private static List<String> sortColumns(Yson columns) {
    List<String> names = new ArrayList<>();
    for (Yson column : columns.asList()) {
      if (column instanceof Yson.MapNode described) {
        new Parameters(described.entries()).refuseUnless("sort_order", "ascending");
        names.add(column.get("name").asString());
      } else {
        names.add(column.asString());
      }
    }
    return names;
  }

  private static ChunkWriter.Limits limits(Parameters writer) {
    long rowWeight = writer.number("max_row_weight", DEFAULT_MAX_ROW_WEIGHT);
    check(
        rowWeight <= RowLimits.ROW_WEIGHT_LIMIT,
        "Expected \"max_row_weight\" <= %d, found %d",
        RowLimits.ROW_WEIGHT_LIMIT,
        rowWeight);
    return new ChunkWriter.Limits(
        rowWeight, writer.number("max_key_weight", DEFAULT_MAX_KEY_WEIGHT));
  }

  private static Contents contents(NodeReader tree, NodePath path) {
    return tree.contents(path)
        .orElseThrow(
            () -> Refusal.notImplemented("this command for dynamic tables, such as %s", path));
  }
}
