package io.github.ytbeam.changes;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.github.ytbeam.dynamic.version.VersionSource;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Versions that are positions in a topic. PostgreSQL's own log position would not do: a transaction
 * that commits after a snapshot can have a lower one, and an incremental snapshot has none.
 *
 * <p>Offsets order two events only within one partition, and only while nobody numbers them anew.
 * The time at which Debezium handled each shows when that is not so. The columns are a stored
 * format.
 */
record TopicPositions() implements VersionSource {
  static final ImmutableMap<String, SimpleType> COLUMNS =
      ImmutableMap.of(
          "_generation",
          SimpleType.INT64,
          "_partition",
          SimpleType.INT64,
          "_offset",
          SimpleType.INT64,
          "_changed_at",
          SimpleType.TIMESTAMP64,
          "_captured_at",
          SimpleType.TIMESTAMP64);

  // A clock may be set back a little, and no connector restarts this quickly.
  private static final long CLOCK_ERROR_MICROS = 1_000_000;

  private record Position(
      long generation, long partition, long offset, long changedAt, long capturedAt) {
    static Position of(List<Yson> version) {
      long[] parts = version.stream().mapToLong(Yson::asLong).toArray();
      return new Position(parts[0], parts[1], parts[2], parts[3], parts[4]);
    }

    boolean isBelowThoughLater(Position other) {
      return offset < other.offset && isLaterThan(other);
    }

    boolean isLaterThan(Position other) {
      return capturedAt - other.capturedAt > CLOCK_ERROR_MICROS;
    }
  }

  /** Returns an event's values of the version columns. */
  static Map<String, Object> of(long generation, YtChangeRecord record, DebeziumEvent event) {
    List<Object> values =
        List.of(
            generation,
            record.getPartition(),
            record.getOffset(),
            event.changedAt(),
            event.capturedAt());
    return Maps.toMap(
        COLUMNS.keySet(), name -> values.get(COLUMNS.keySet().asList().indexOf(name)));
  }

  @Override
  public Optional<String> doubtAbout(List<Yson> one, List<Yson> other) {
    Position first = Position.of(one);
    Position second = Position.of(other);
    if (first.generation != second.generation) {
      // The other way round is what a higher generation is for.
      return first.generation < second.generation && first.isLaterThan(second)
          ? Optional.of(
              String.format(
                  "An event of the generation %s would lose to an earlier one of the generation %s."
                      + " Once %s is raised, every later job needs it too",
                  first.generation, second.generation, OptionName.GENERATION.inAnyFrontEnd()))
          : Optional.empty();
    }
    boolean isRenumbered =
        first.isBelowThoughLater(second)
            || second.isBelowThoughLater(first)
            || (first.offset == second.offset && !first.equals(second));
    if (first.partition == second.partition && !isRenumbered) {
      return Optional.empty();
    }
    return Optional.of(
        String.format(
            "%s, so their order is unknown. If the topic was made anew or given more partitions,"
                + " write its new events with a higher %s",
            first.partition == second.partition
                ? "The offsets "
                    + first.offset
                    + " and "
                    + second.offset
                    + " contradict the times at which their events were captured"
                : "Its key has events in the partitions "
                    + first.partition
                    + " and "
                    + second.partition,
            OptionName.GENERATION.inAnyFrontEnd()));
  }

  /** After a crash Debezium sends events again, with new offsets but with their commit's time. */
  @Override
  public boolean mayRepeat(List<Yson> one, List<Yson> other) {
    return Position.of(one).changedAt == Position.of(other).changedAt;
  }
}
