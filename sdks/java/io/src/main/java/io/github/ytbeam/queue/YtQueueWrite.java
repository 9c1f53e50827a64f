package io.github.ytbeam.queue;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import io.github.ytbeam.YtResult;
import io.github.ytbeam.batch.ColumnFilter;
import io.github.ytbeam.batch.ColumnRoles;
import io.github.ytbeam.batch.SchemaCheck;
import io.github.ytbeam.dynamic.WritePlan;
import io.github.ytbeam.dynamic.WritePlanner;
import io.github.ytbeam.dynamic.WriteStages;
import io.github.ytbeam.dynamic.YtDynamicTableWrite;
import io.github.ytbeam.dynamic.table.TableKind;
import io.github.ytbeam.dynamic.write.Counts;
import io.github.ytbeam.dynamic.write.Target;
import io.github.ytbeam.dynamic.write.encode.FunctionReader;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.rows.BeamValues;
import io.github.ytbeam.rows.FieldRules;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.util.List;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.SimpleFunction;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;

/** The transform of {@link YtQueueIO#write}. */
public final class YtQueueWrite<T>
    extends YtDynamicTableWrite<T, YtQueueWrite.Result, YtQueueWrite<T>> {
  private List<String> routingKey = List.of();

  YtQueueWrite() {}

  /** Names the queue, as {@code //path}, {@code <cluster=name>//path} or {@code name://path}. */
  public YtQueueWrite<T> to(String queue) {
    return WritePlanner.withOption(this, next -> next.table(RichPath.parse(queue)));
  }

  /**
   * Sends each row to the tablet {@code farm_hash(columns) % tablet_count}, so equal keys share a
   * tablet until tablets are added. By default the proxy picks a tablet for each batch.
   */
  public YtQueueWrite<T> withRoutingKey(String... columns) {
    checkArgument(columns.length > 0, OptionName.ROUTING_KEY + " must name at least one column");
    return with(copy -> copy.routingKey = List.of(columns));
  }

  @Override
  public Result expand(PCollection<T> input) {
    return new Result(WriteStages.apply(input, plan(input), new ToCommit()));
  }

  @Override
  public void populateDisplayData(DisplayData.Builder builder) {
    super.populateDisplayData(builder);
    builder.addIfNotDefault(DisplayData.item("routingKey", String.join(", ", routingKey)), "");
  }

  private WritePlan<T> plan(PCollection<T> input) {
    WritePlanner planner = new WritePlanner(this, input);
    checkArgument(
        planner.options().table() != null, "No queue is given: call to(\"//path/to/queue\")");
    FieldRules rules = planner.settings().fieldRules();
    ColumnFilter filter = planner.settings().columnFilter;
    Schema fields = BeamValues.schemaOf(input, rules, "give them one");
    List<String> written = filter.select(fields, rules).getFieldNames();
    for (String column : routingKey) {
      checkArgument(
          written.stream().anyMatch(field -> rules.indexOf(field, List.of(column)) == 0),
          OptionName.ROUTING_KEY
              + " names \"%s\", which the elements and any column filter must have",
          column);
    }
    Target target = planner.target(new TableKind.Ordered(ImmutableList.copyOf(routingKey)), null);
    ColumnRoles columns = ColumnRoles.appending(filter, rules);
    SerializableFunction<T, Row> toRow = input.getToRowFunction();
    return new WritePlan<>(
        planner.spec(target, columns, null),
        planner.settings(),
        new FunctionReader<>(
            target,
            element -> YtMutation.overwrite(toRow.apply(element)),
            /* toTable= */ null,
            /* toDefinition= */ null,
            /* onlyAdds= */ true),
        new SchemaCheck(fields, YtWriteMode.OVERWRITE, columns));
  }

  /** What a write gives back. */
  public static final class Result extends YtResult<YtQueueCommit> {
    private Result(PCollection<YtQueueCommit> commits) {
      super("commits", commits);
    }

    /** Returns the commits in the windows of their elements, for counting or {@code Wait.on}. */
    public PCollection<YtQueueCommit> getCommits() {
      return reports();
    }
  }

  // Flink's savepoints hold this object, inside the coder of the commits.
  private static final class ToCommit extends SimpleFunction<Counts, YtQueueCommit> {
    private static final long serialVersionUID = 1L;

    @Override
    public YtQueueCommit apply(Counts counts) {
      return YtQueueCommit.of(counts.table(), counts.written(), counts.rejected());
    }
  }
}
