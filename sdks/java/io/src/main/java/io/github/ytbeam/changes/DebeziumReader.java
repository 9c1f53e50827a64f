package io.github.ytbeam.changes;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Maps;
import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.ChangeKind;
import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.dynamic.table.TableDefinition;
import io.github.ytbeam.dynamic.write.encode.ElementReader;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.sorted.model.YtMutation;
import java.time.DateTimeException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.beam.sdk.coders.Coder;
import org.jspecify.annotations.Nullable;

/** Reads each record as a change to the table that mirrors its event's. */
final class DebeziumReader implements ElementReader<YtChangeRecord> {
  private static final long serialVersionUID = 1L;
  private static final int MAX_CACHED_COLUMNS = 50_000;
  private static final String NO_ORDER =
      "with several partitions, a topic has no order between keys";

  /** What a {@link SourceTable} is made from. */
  private record Description(MirrorOptions options, List<String> key, @Nullable List<?> fields) {
    int columns() {
      return key.size() + (fields == null ? 0 : fields.size());
    }

    SourceTable toTable() {
      return fields == null
          ? SourceTable.untyped(key)
          : SourceTable.typed(key, fields, options::customize);
    }
  }

  // Static, so that the memory is bounded however many instances the runner makes.
  private static final Cache<Description, SourceTable> TABLES =
      CacheBuilder.newBuilder()
          .maximumWeight(MAX_CACHED_COLUMNS)
          .weigher((Description description, SourceTable table) -> 1 + description.columns())
          .build();

  private final MirrorOptions options;
  private transient @Nullable Placeholder placeholder;
  private transient @Nullable Parsed latest;

  /** The latest record, since the sink asks three things of each. */
  private static final class Parsed {
    private final YtChangeRecord record;
    private final Optional<DebeziumEvent> event;
    private @Nullable SourceTable table;

    private Parsed(YtChangeRecord record) {
      this.record = record;
      this.event = DebeziumEvent.parse(record);
    }
  }

  DebeziumReader(MirrorOptions options) {
    this.options = options;
  }

  @Override
  public TableRef tableOf(YtChangeRecord record) throws BadRowException {
    try {
      Optional<DebeziumEvent> event = parsed(record).event;
      // This is no bad row, since the other records of its topic are not safe either.
      checkState(
          event.isEmpty() || record.getPartition() == 0 || options.hasPartitionedTopics(),
          "A record is from partition %s. Give each topic one partition, or use %s, under which"
              + " truncations are bad rows",
          record.getPartition(),
          OptionName.PARTITIONED_TOPICS.inAnyFrontEnd());
      return new TableRef(event.map(this::pathOf).orElse(options.root()));
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new BadRowException(NO_TABLE, String.valueOf(e.getMessage()), e);
    }
  }

  @Override
  public Optional<YtMutation> mutationOf(YtChangeRecord record, ChangeKind kind, TableRef table)
      throws BadRowException {
    try {
      return parsed(record).event.flatMap(event -> toMutation(record, event));
    } catch (IllegalArgumentException e) {
      throw new BadRowException(table.stored(), String.valueOf(e.getMessage()), e);
    }
  }

  @Override
  public TableDefinition definitionOf(YtChangeRecord record, TableRef table) {
    return sourceOf(record).definition();
  }

  @Override
  public String jsonOf(YtChangeRecord record, Coder<YtChangeRecord> coder) {
    return RecordJson.write(record);
  }

  private Optional<YtMutation> toMutation(YtChangeRecord record, DebeziumEvent event) {
    Map<String, @Nullable Object> fields = decode(record, event.key());
    fields.putAll(TopicPositions.of(options.generation(), record, event));
    return switch (event.operation()) {
      case TRUNCATE -> {
        checkArgument(
            !options.hasPartitionedTopics(),
            "a truncation cannot be applied: %s. Rebuild the table",
            NO_ORDER);
        yield Optional.of(YtMutation.truncate(fields));
      }
      // The insert that follows moves the row, and needs the values that this would delete.
      case DELETE ->
          record.getNewKey().length > 0 && !options.hasPartitionedTopics()
              ? Optional.empty()
              : Optional.of(YtMutation.delete(fields));
      case SNAPSHOT, INSERT, UPDATE -> Optional.of(toWrite(record, event, fields));
    };
  }

  private YtMutation toWrite(
      YtChangeRecord record, DebeziumEvent event, Map<String, @Nullable Object> keyAndVersion) {
    if (event.operation() == DebeziumEvent.Operation.UPDATE && !event.hasOldRow()) {
      for (String name : sourceOf(record).nullIfUnchanged()) {
        checkArgument(
            event.row().get(name) != null,
            "column \"%s\" is null, which for an array of its type Debezium also sends in place of"
                + " a large value that has not changed. Set REPLICA IDENTITY FULL on the source"
                + " table, and ask for an incremental snapshot",
            name);
      }
    }
    Set<String> unchanged =
        event.operation() == DebeziumEvent.Operation.SNAPSHOT
            ? Set.of()
            : Set.copyOf(Maps.filterValues(event.row(), placeholder()::matches).keySet());
    Map<String, @Nullable Object> fields =
        decode(record, Maps.filterKeys(event.row(), name -> !unchanged.contains(name)));
    fields.putAll(keyAndVersion);
    YtMutation write =
        unchanged.isEmpty() ? YtMutation.overwrite(fields) : YtMutation.update(fields);
    if (record.getOldKey().length > 0 && !options.hasPartitionedTopics()) {
      return write.movedFrom(
          decode(
              record,
              DebeziumEvent.keyIn(
                  record.getOldKey(), "the header " + YtChangeRecord.OLD_KEY_HEADER)));
    }
    checkArgument(
        unchanged.isEmpty() || event.operation() == DebeziumEvent.Operation.UPDATE,
        "the row has a new key and lacks %s, which cannot be carried over: %s. REPLICA IDENTITY"
            + " FULL on the source table avoids that",
        unchanged,
        options.hasPartitionedTopics()
            ? NO_ORDER
            : "the record has no header " + YtChangeRecord.OLD_KEY_HEADER);
    return write;
  }

  private Map<String, @Nullable Object> decode(
      YtChangeRecord record, Map<String, @Nullable Object> json) {
    return sourceOf(record).decode(json, options.trustsColumnTypes());
  }

  private SourceTable sourceOf(YtChangeRecord record) {
    Parsed parsed = parsed(record);
    if (parsed.table == null) {
      DebeziumEvent event = parsed.event.orElseThrow();
      Description description =
          new Description(
              options,
              List.copyOf(event.key().keySet()),
              event.key().isEmpty() ? null : event.fields());
      parsed.table = TABLES.asMap().computeIfAbsent(description, Description::toTable);
    }
    return parsed.table;
  }

  private String pathOf(DebeziumEvent event) {
    String path =
        options.root()
            + "/"
            + RichPath.escape(event.schema())
            + "/"
            + RichPath.escape(event.table());
    checkArgument(
        RichPath.parse(path).path().equals(path),
        "the name of the table \"%s\" ends with white space",
        event.table());
    return path;
  }

  @SuppressWarnings(
      "ReferenceEquality") // Comparing the bytes would cost a good part of parsing them.
  private Parsed parsed(YtChangeRecord record) {
    if (latest == null || latest.record != record) {
      latest = new Parsed(record);
    }
    return latest;
  }

  private Placeholder placeholder() {
    if (placeholder == null) {
      placeholder = new Placeholder(options.placeholder());
    }
    return placeholder;
  }
}
