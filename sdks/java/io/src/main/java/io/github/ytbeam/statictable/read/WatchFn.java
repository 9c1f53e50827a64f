package io.github.ytbeam.statictable.read;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import io.github.ytbeam.connection.ResourceFn;
import io.github.ytbeam.metrics.MetricCatalog;
import io.github.ytbeam.metrics.StageMetrics;
import io.github.ytbeam.source.Source;
import io.github.ytbeam.statictable.table.StaticTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.beam.sdk.schemas.logicaltypes.Timestamp;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds a directory's new tables at each tick. It remembers names and not a position, so a table is
 * found whatever its name and age.
 */
final class WatchFn extends ResourceFn<KV<Integer, Long>, Part, NodeClient> {
  private static final Logger LOG = LoggerFactory.getLogger(WatchFn.class);
  private static final String SEEN = "seen";
  // Bounds a tick's work: locking takes two calls per table, and no checkpoint can pass meanwhile.
  private static final int MAX_TABLES_PER_TICK = 1000;

  private final Reading reading;
  private final DirectoryPolling polling;
  private final Source directory;

  private Set<String> warnedOf = Set.of();

  @StateId(SEEN)
  private final StateSpec<ValueState<Seen>> seenSpec = StateSpecs.value(new Seen.StoredCoder());

  WatchFn(Reading reading, DirectoryPolling polling) {
    super(() -> new NodeClient(Iterables.getOnlyElement(reading.sources()), new StageMetrics()));
    this.reading = reading;
    this.polling = polling;
    this.directory = Iterables.getOnlyElement(reading.sources());
  }

  @ProcessElement
  public void processElement(
      @Timestamp Instant tick, @StateId(SEEN) ValueState<Seen> seenState, OutputReceiver<Part> out)
      throws IOException, InterruptedException {
    resource().startBundle();
    Seen before = seenState.read();
    List<Child> children = Child.listOf(resource(), polling.names());
    warnOfIgnored(children);

    Map<String, Seen.Table> tables = new HashMap<>(tablesOf(before));
    tables.keySet().retainAll(children.stream().map(Child::name).collect(toImmutableSet()));
    List<Child> fresh = new ArrayList<>();
    for (Child child : children) {
      if (child.isStaticTable() && matches(child) && isUnread(child, tables)) {
        fresh.add(child);
      }
    }
    if (!fresh.isEmpty()) {
      handOn(fresh.subList(0, Math.min(fresh.size(), MAX_TABLES_PER_TICK)), tables, tick, out);
    }
    Seen after = new Seen(directory.identity(), tables);
    if (!after.equals(before)) {
      seenState.write(after);
    }
  }

  private Map<String, Seen.Table> tablesOf(@Nullable Seen seen) {
    if (seen != null && !seen.source().equals(directory.identity())) {
      LOG.warn("Reading {} afresh, in place of {}", directory.identity(), seen.source());
      return Map.of();
    }
    return seen == null ? Map.of() : seen.tables();
  }

  private boolean isUnread(Child child, Map<String, Seen.Table> tables) throws IOException {
    Seen.Table known = tables.get(child.name());
    if (known != null && known.version().equals(child.version())) {
      return false;
    }
    if (known == null || !known.hadRows()) {
      return true;
    }
    // Reading it again would double the old rows, and not reading it loses the new ones.
    String change = "The table " + pathOf(child) + " was changed or replaced after it was found";
    if (!polling.skipsChangedTables()) {
      throw new IOException(change + ". " + reading.remedyForChange());
    }
    LOG.error("{}. Its new rows are not read", change);
    MetricCatalog.TABLES_SKIPPED.inc();
    tables.put(child.name(), new Seen.Table(child.version(), true));
    return false;
  }

  private void handOn(
      List<Child> fresh, Map<String, Seen.Table> tables, Instant tick, OutputReceiver<Part> out)
      throws IOException, InterruptedException {
    Map<String, Instant> created = new HashMap<>();
    try (TableLocks locks = new TableLocks(resource(), reading.ranges())) {
      for (Child child : fresh) {
        created.put(pathOf(child), child.created());
        StaticTable table =
            locks.add(directory, pathOf(child), child.version().path()).orElse(null);
        if (table == null) {
          // Failing would not help, since the table would be missing from the retry's listing.
          LOG.error("The table {} was removed before it could be read", pathOf(child));
          MetricCatalog.TABLES_SKIPPED.inc();
        } else {
          tables.put(child.name(), new Seen.Table(Version.of(table), table.rows() > 0));
          MetricCatalog.TABLES_FOUND.inc();
        }
      }
      for (Part part : locks.handOver()) {
        out.outputWithTimestamp(
            part, Comparators.max(tick, requireNonNull(created.get(part.path()))));
      }
    }
  }

  private void warnOfIgnored(List<Child> children) {
    Set<String> ignored = new HashSet<>();
    for (Child child : children) {
      if (child.resemblesTable() && matches(child)) {
        ignored.add(child.name());
        if (!warnedOf.contains(child.name())) {
          LOG.warn("Ignoring {}, which is a {}", pathOf(child), child.kind());
        }
      }
    }
    warnedOf = ignored;
  }

  private boolean matches(Child child) {
    return polling.names().matcher(child.name()).matches();
  }

  private String pathOf(Child child) {
    return directory.path() + "/" + child.name();
  }
}
