package io.github.ytbeam.sorted.scan;

import static com.google.common.base.Preconditions.checkArgument;
import static io.github.ytbeam.rows.Nullability.isNullable;

import com.google.common.collect.Streams;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.dynamic.table.DynamicTable;
import io.github.ytbeam.metrics.StageMetrics;
import io.github.ytbeam.protocol.error.ErrorClass;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.sorted.read.KeyRange;
import io.github.ytbeam.sorted.read.Snapshot;
import io.github.ytbeam.sorted.read.TableClient;
import io.github.ytbeam.source.Once;
import io.github.ytbeam.source.QueryText;
import io.github.ytbeam.source.ReadCheck;
import io.github.ytbeam.source.RowShape;
import io.github.ytbeam.source.Source;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The settings of a scan of one table at one timestamp, from which it builds its steps.
 *
 * @param timestamp null for the moment at which the job begins to read
 * @param usedFields the fields that the pipeline looks at, or null if it may look at any
 */
@Internal
public record Scan(
    Source source, RowFilter filter, @Nullable Long timestamp, @Nullable Set<String> usedFields)
    implements Serializable {
  private static final Logger LOG = LoggerFactory.getLogger(Scan.class);

  public PCollection<Row> expand(PBegin begin, ReadCheck check) {
    RowShape shape =
        check.shapeOf(
            List.of(source),
            TableClient::new,
            (clients, problems) -> {
              TableClient client = clients.get(0);
              TableSchema table = client.describe().schema();
              QueryText.obstacleToPaging(table).ifPresent(problems::add);
              try {
                tryOut(client);
              } catch (IllegalArgumentException e) {
                problems.add(String.valueOf(e.getMessage()));
              }
              return table;
            });
    return Once.start(begin)
        .apply("Plan", ParDo.of(new PlanFn(this)))
        .setCoder(new Snapshot.StoredCoder())
        .apply("Scan", ParDo.of(new ScanFn(this, shape)))
        .setRowSchema(shape.schema());
  }

  /** Returns the columns to fetch. A field that is not used is left null, if it can be. */
  List<String> columnsFor(RowShape shape, TableSchema table) {
    return Streams.zip(
            shape.schema().getFields().stream(),
            shape.columnsIn(table).stream(),
            (field, column) ->
                usedFields == null
                        || usedFields.contains(field.getName())
                        || !isNullable(field.getType())
                        || !table.columns().get(table.indexOf(column)).type().nullable()
                    ? Optional.of(column)
                    : Optional.<String>empty())
        .flatMap(Optional::stream)
        .toList();
  }

  /** Sends the query with a false condition, so that the server checks it but reads no row. */
  private void tryOut(TableClient client) throws IOException, InterruptedException {
    TableSchema table = client.describe().schema();
    QueryText text = new QueryText().where("false", Map.of());
    filter.resolve(table).conditions().ifPresent(conditions -> conditions.accept(text));
    List<String> first = List.of(table.columns().get(0).name());
    String query = client.exact(text.select(first, client.path(), first, 0, 1));
    long at = chooseTimestamp(client);
    client.ask(
        yt -> {
          try {
            return yt.selectRows(query, text.placeholders(), at);
          } catch (YtException e) {
            Snapshot.failIfLost(client.path(), at, e);
            checkArgument(
                filter.predicate() == null || e.error().errorClass() != ErrorClass.UNRECOGNIZED,
                "The cluster refuses the predicate, in the query \"%s\". %s",
                query,
                e.getMessage());
            throw e;
          }
        });
  }

  private long chooseTimestamp(TableClient client) throws IOException, InterruptedException {
    long now = client.ask(YtClient::generateTimestamp);
    if (timestamp == null) {
      return now;
    }
    // With a future timestamp, new commits could still appear in the part that is not yet read.
    checkArgument(
        timestamp <= now, "The %s is in the cluster's future", Snapshot.describe(timestamp));
    return timestamp;
  }

  /** Fixes the table and the timestamp once for the job, and gives each tablet its part. */
  static final class PlanFn extends DoFn<byte[], Snapshot> {

    private final Scan scan;

    PlanFn(Scan scan) {
      this.scan = scan;
    }

    @ProcessElement
    public void processElement(OutputReceiver<Snapshot> out)
        throws IOException, InterruptedException {

      try (TableClient client = new TableClient(scan.source, StageMetrics.forThisThread())) {
        DynamicTable table = client.describe();
        QueryText.obstacleToPaging(table.schema())
            .ifPresent(
                why -> {
                  throw new IllegalStateException("Cannot read " + client.path() + ": " + why);
                });
        long timestamp = scan.chooseTimestamp(client);
        LOG.info("Scanning {} at {}", client.path(), Snapshot.describe(timestamp));
        if (table.atomicity() == Atomicity.NONE) {
          LOG.warn(
              "{} has atomicity=none, so a scan during writes is no exact snapshot", client.path());
        }
        if (table.kind() == DynamicTable.Kind.REPLICA
            || table.kind() == DynamicTable.Kind.CHAOS_REPLICA) {
          LOG.warn(
              "{} is a replica. If it lags, a scan during writes is no exact snapshot",
              client.path());
        }
        KeyRange wanted = scan.filter.resolve(table.schema()).keys();
        KeyRange.ofTablets(table.pivots()).stream()
            .map(wanted::intersect)
            .filter(keys -> !keys.isEmpty())
            .forEach(keys -> out.output(new Snapshot(table.id(), timestamp, keys)));
      }
    }
  }
}
