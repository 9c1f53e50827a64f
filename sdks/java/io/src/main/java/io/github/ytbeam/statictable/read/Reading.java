package io.github.ytbeam.statictable.read;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.github.ytbeam.frontend.FrontEnd;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.launch.RunnerProfile;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.source.Once;
import io.github.ytbeam.source.ReadCheck;
import io.github.ytbeam.source.RowShape;
import io.github.ytbeam.source.Source;
import io.github.ytbeam.source.Ticks;
import io.github.ytbeam.statictable.table.StaticTable;
import java.io.IOException;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TupleTagList;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a static read, and the wiring of its steps, whose names are a stored format.
 *
 * @param sources the tables, all on one cluster, or the one directory that is watched
 * @param polling how the directory is polled, or null for a list of tables
 */
@Internal
public record Reading(List<Source> sources, Ranges ranges, @Nullable DirectoryPolling polling)
    implements Serializable {

  public PCollection<Row> expand(PBegin begin, ReadCheck check) {
    ReadCheck.Found found =
        check.run(
            sources, NodeClient::new, (clients, problems) -> inspect(clients, check, problems));
    RowShape shape = found.shape();
    LaunchTypes types =
        check.projection().schema() == null
            ? LaunchTypes.of(requireNonNull(found.columns()), shape)
            : LaunchTypes.ANY;

    PCollection<Part> parts =
        polling == null
            ? Once.start(begin).apply("Plan", ParDo.of(new PlanFn(this)))
            : Ticks.every(polling.period(), begin)
                .apply("Watch", ParDo.of(new WatchFn(this, polling)));
    PCollectionTuple read =
        parts
            .setCoder(new Part.StoredCoder())
            .apply(
                "Read",
                ParDo.of(
                        new ReadFn(
                            this,
                            shape,
                            types,
                            RunnerProfile.of(begin.getPipeline().getOptions()).parallelism()))
                    .withOutputTags(ReadFn.ROWS, TupleTagList.of(ReadFn.DONE)));
    PCollection<Row> rows = read.get(ReadFn.ROWS).setRowSchema(shape.schema());
    read.get(ReadFn.DONE)
        .setCoder(ReadFn.DONE_CODER)
        .apply("Release", ParDo.of(new ReleaseFn(sources.get(0).cluster())));
    return rows;
  }

  boolean skipsChangedTables() {
    return polling != null && polling.skipsChangedTables();
  }

  String remedyForChange() {
    return polling == null
        ? "Run the job again"
        : "Each table must appear whole and then stay as it is. To go on without the rows in"
            + " question, restore the job with "
            + OptionName.CHANGED_TABLES_SKIPPED.inAnyFrontEnd();
  }

  private @Nullable TableSchema inspect(
      List<NodeClient> clients, ReadCheck check, List<String> problems)
      throws IOException, InterruptedException {
    NodeClient first = clients.get(0);
    Map<String, StaticTable> tables = new LinkedHashMap<>();
    for (String path : polling == null ? paths() : newestTable(first, polling)) {
      StaticTable table = first.ask(yt -> StaticTable.fetch(yt.staticTables(), path));
      tables.put(path, table);
      try {
        ranges.check(path, table.schema());
      } catch (IllegalArgumentException e) {
        problems.add(String.valueOf(e.getMessage()));
      }
    }
    if (!tables.isEmpty()) {
      return Columns.shared(tables, check, problems);
    }
    if (check.projection().schema() == null) {
      throw new IOException(
          "It has no table yet to take the columns from; "
              + (check.takesSchema() ? "name them with withSchema()" : "wait for its first table"));
    }
    return null;
  }

  private List<String> paths() {
    return Lists.transform(sources, Source::path);
  }

  private static List<String> newestTable(NodeClient directory, DirectoryPolling polling)
      throws IOException, InterruptedException {
    if (directory.describe().equals("table")) {
      throw new IOException(
          "It is a table, not a directory; use " + FrontEnd.phrase("from()", "the option tables"));
    }
    return Lists.reverse(Child.listOf(directory, polling.names())).stream()
        .filter(child -> child.isStaticTable() && polling.names().matcher(child.name()).matches())
        .limit(1)
        .map(child -> child.version().path())
        .toList();
  }
}
