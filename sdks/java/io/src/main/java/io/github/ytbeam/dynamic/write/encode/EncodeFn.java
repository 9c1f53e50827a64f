package io.github.ytbeam.dynamic.write.encode;

import static java.util.Comparator.comparing;

import com.google.common.collect.Comparators;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.Block;
import io.github.ytbeam.batch.ChangeKind;
import io.github.ytbeam.batch.StoredLetter;
import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.dynamic.table.TableDefinition;
import io.github.ytbeam.dynamic.write.BadRecords;
import io.github.ytbeam.dynamic.write.Counts;
import io.github.ytbeam.dynamic.write.FailedShards;
import io.github.ytbeam.dynamic.write.Note;
import io.github.ytbeam.dynamic.write.Tags;
import io.github.ytbeam.dynamic.write.Tally;
import io.github.ytbeam.dynamic.write.WindowIds;
import io.github.ytbeam.dynamic.write.WriteSpec;
import io.github.ytbeam.dynamic.write.WriteStageFn;
import io.github.ytbeam.launch.RunFailure;
import io.github.ytbeam.metrics.MetricCatalog;
import io.github.ytbeam.sorted.model.YtMutation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderException;
import org.apache.beam.sdk.schemas.logicaltypes.Timestamp;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Instant;

/**
 * Encodes, routes and packs a bundle's elements. This is a single step because Flink copies every
 * element that passes between two steps.
 */
@Internal
public final class EncodeFn<T> extends WriteStageFn<T, KV<Integer, Block>> {

  private final ElementReader<T> reader;
  private final Coder<T> elementCoder;
  private final WindowIds windowIds;
  private final Outlet outlet;

  private transient BadRecords badRecords;
  private transient ShardPacker packer;
  private transient Map<BoundedWindow, WindowCount> windows;
  private transient String bundleId;

  public EncodeFn(
      WriteSpec spec,
      ElementReader<T> reader,
      Coder<T> elementCoder,
      WindowIds windowIds,
      Outlet outlet) {
    super(spec);
    this.reader = reader;
    this.elementCoder = elementCoder;
    this.windowIds = windowIds;
    this.outlet = outlet;
  }

  @Setup
  @Override
  public void setup() {
    super.setup();
    badRecords = new BadRecords(spec, metrics);
    packer = new ShardPacker(spec, worker(), metrics, outlet);
  }

  @StartBundle
  @Override
  public void startBundle() {
    super.startBundle();
    windows = new HashMap<>();
    bundleId =
        Long.toString(ThreadLocalRandom.current().nextLong(Long.MAX_VALUE), Character.MAX_RADIX);

    packer.startBundle();
  }

  @ProcessElement
  public void processElement(
      @Element T element,
      @Timestamp Instant timestamp,
      BoundedWindow window,
      ProcessContext context,
      MultiOutputReceiver out)
      throws IOException, InterruptedException, BadRowException {
    WindowCount count = countOf(window, timestamp);
    ChangeKind kind = ChangeKind.of(context);
    if (spec.isExactlyOnce()) {
      RunFailure.naming(
          worker().runs()::describeCurrent, () -> encode(element, timestamp, kind, count, out));
    } else {
      encode(element, timestamp, kind, count, out);
    }
  }

  private void encode(
      T element, Instant timestamp, ChangeKind kind, WindowCount count, MultiOutputReceiver out)
      throws IOException, InterruptedException, BadRowException {
    TableRef table = TableRef.ONLY;
    try {
      table = reader.tableOf(element);
      Optional<YtMutation> mutation = reader.mutationOf(element, kind, table);
      TableDefinition definition = mutation.isEmpty() ? null : reader.definitionOf(element, table);
      if (mutation.isPresent() && mutation.get().isTruncation()) {
        packer.truncate(table, definition, mutation.get());
        count.truncated.add(spec.target().nameOf(table));
      } else if (mutation.isPresent()
          && packer.add(
              table,
              definition,
              mutation.get(),
              count.id,
              (shard, block) -> kind.outputAsInsert(out.get(Tags.BLOCKS), KV.of(shard, block)))) {
        count.packed++;
      } else {
        count.skipped.add(spec.target().nameOf(table));
        metrics.count(MetricCatalog.ROWS_IGNORED, 1);
      }
    } catch (BadRowException e) {
      if (!spec.handlesBadRows()) {
        worker().failedShards().add(FailedShards.UNROUTED, e);
      }
      BadRecord record =
          badRecords.ofElement(e, letters -> reader.describe(element, elementCoder, e, letters));
      if (kind == ChangeKind.DELETE || kind == ChangeKind.UPDATE_BEFORE) {
        record = StoredLetter.withKind(record, kind.name());
      }
      if (outlet == Outlet.ONE_OUTPUT) {
        kind.outputAsInsert(
            out.get(Tags.BLOCKS), new Note(timestamp, List.of(), List.of(record)).toElement());
      } else {
        kind.outputAsInsert(out.get(Tags.BAD_ROWS), record);
      }
      count.rejected.add(spec.target().nameOf(table));
    }
  }

  @FinishBundle
  public void finishBundle(FinishBundleContext context) throws CoderException {
    // Blocks move to the global window next, so any window of the input will do for them.
    windows.values().stream()
        .min(comparing(count -> count.earliest))
        .ifPresent(
            first ->
                packer.flush(
                    (shard, block) ->
                        context.output(KV.of(shard, block), first.earliest, first.window)));
    for (WindowCount count : windows.values()) {
      List<Tally> tallies = new ArrayList<>();
      if (!windowIds.isGlobal()) {
        tallies.add(
            new Tally(
                count.id,
                count.packed + count.skipped.size() + count.truncated.size(),
                Counts.NONE));
      }
      // Skipped elements are settled at once, so that a window of only those has a commit too.
      count.skipped.forEachEntry(
          (table, rows) -> tallies.add(new Tally(count.id, -rows, new Counts(table, 0, 0, 0))));
      count.truncated.forEachEntry(
          (table, rows) -> tallies.add(new Tally(count.id, -rows, new Counts(table, rows, 0, 0))));
      count.rejected.forEachEntry(
          (table, rows) -> tallies.add(new Tally(count.id, 0, new Counts(table, 0, rows, 0))));
      if (outlet != Outlet.ONE_OUTPUT) {
        tallies.forEach(tally -> context.output(Tags.TALLIES, tally, count.earliest, count.window));
      } else if (!tallies.isEmpty()) {
        context.output(
            new Note(count.earliest, tallies, List.of()).toElement(), count.earliest, count.window);
      }
    }
    worker().failedShards().reportTo(metrics);
    metrics.publish();
  }

  @Teardown
  @Override
  public void teardown() throws Exception {
    try (ShardPacker unused = packer) {
      super.teardown();
    }
  }

  private WindowCount countOf(BoundedWindow window, Instant timestamp) throws IOException {
    // Merging windows count as one, or a bundle would hold an entry for each element.
    BoundedWindow key = windowIds.isGlobal() ? GlobalWindow.INSTANCE : window;
    WindowCount count = windows.get(key);
    if (count == null) {
      count = new WindowCount(window, windowIds.idOf(window, bundleId));
      windows.put(key, count);
    }
    count.earliest = Comparators.min(count.earliest, timestamp);
    return count;
  }

  /** One window's elements in the current bundle. */
  private static final class WindowCount {
    private final BoundedWindow window;
    private final String id;
    private Instant earliest;
    private long packed;
    private final Multiset<String> rejected = HashMultiset.create();
    private final Multiset<String> skipped = HashMultiset.create();
    private final Multiset<String> truncated = HashMultiset.create();

    private WindowCount(BoundedWindow window, String id) {
      this.window = window;
      this.id = id;
      this.earliest = window.maxTimestamp();
    }
  }
}
