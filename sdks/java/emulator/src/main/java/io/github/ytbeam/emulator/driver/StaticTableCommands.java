package io.github.ytbeam.emulator.driver;

import static io.github.ytbeam.emulator.error.Refusal.check;

import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.schema.Rowset;
import io.github.ytbeam.emulator.statictable.ChunkWriter;
import io.github.ytbeam.emulator.statictable.Concatenation;
import io.github.ytbeam.emulator.statictable.Contents;
import io.github.ytbeam.emulator.statictable.StaticSchema;
import io.github.ytbeam.emulator.statictable.TableRead;
import io.github.ytbeam.emulator.statictable.Upload;
import io.github.ytbeam.emulator.store.Cluster;
import io.github.ytbeam.emulator.store.Cypress;
import io.github.ytbeam.emulator.store.Cypress.Access;
import io.github.ytbeam.emulator.store.NodeLock;
import io.github.ytbeam.emulator.store.NodePath;
import io.github.ytbeam.emulator.store.NodeReader;
import io.github.ytbeam.emulator.store.Replica;
import io.github.ytbeam.emulator.store.Role;
import io.github.ytbeam.emulator.store.Table;
import io.github.ytbeam.protocol.schema.RowLimits;
import io.github.ytbeam.protocol.yson.Yson;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The commands that write and read the rows of static tables. */
record StaticTableCommands(Cluster cluster, Cypress cypress) {
  private static final long DEFAULT_MAX_ROW_WEIGHT = 16 << 20;
  private static final long DEFAULT_MAX_KEY_WEIGHT = 16 << 10;
  private static final Duration UPLOAD_TIMEOUT = Duration.ofHours(1);

  StaticTableCommands(Cluster cluster) {
    this(cluster, cluster.cypress());
  }

  Reply read(Parameters parameters) {
    RichPathText source = parameters.require("path", RichPathText::parse);
    Parameters selectors = source.attributes();
    selectors.refuseUnimplemented(
        "rename_columns", "timestamp", "retention_timestamp", "transaction_id");
    parameters.section("table_reader").refuseUnimplemented("sampling_rate");
    Parameters controls = parameters.section("control_attributes");
    controls.refuseUnimplemented(
        "enable_key_switch", "enable_tablet_index", "enable_end_of_stream");
    Optional<Contents> stored =
        cypress.read(pinged(parameters), tree -> tree.contents(source.path()));
    if (stored.isEmpty()) {
      return readDynamic(source);
    }
    TableRead read =
        new TableRead(
            stored.get(),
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
        parameters.flag("start_row_index_only", false) ? List.of() : items,
        Rowset.of(stored.get().schema().table(), List.of()).columns(),
        read.parameters());
  }

  /** Every committed row is read, as on a table with {@code enable_dynamic_store_read}. */
  private Reply readDynamic(RichPathText source) {
    source.attributes().refuseUnimplemented("ranges", "lower_limit", "upper_limit");
    Table table = cypress.table(source.path());
    check(
        table.role() instanceof Role.Plain || table.role() instanceof Replica,
        "Cannot read %s, which has no rows of its own",
        source.path());
    List<String> wanted = source.attributes().names("columns").orElse(table.schema().names());
    Rowset rows =
        cluster
            .dump(source.path())
            .project(table.schema().names().stream().filter(wanted::contains).toList());
    return new Reply.Items(
        rows.toYson(),
        rows.columns(),
        Map.of("approximate_row_count", Yson.of(rows.rows().size())));
  }

  /** As on a server, an upload has a transaction of its own, whose lock outlasts the parsing. */
  Reply write(Request request) {
    Parameters parameters = request.parameters();
    RichPathText target = parameters.require("path", RichPathText::parse);
    Upload upload = upload(target.attributes());
    String id =
        cypress.transactions().start(pinged(parameters).transaction(), UPLOAD_TIMEOUT, Map.of());
    try {
      Access access = new Access(Optional.of(id), true, parameters.user());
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
