package io.github.ytbeam.sorted;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import io.github.ytbeam.Settings;
import io.github.ytbeam.YtReadTransform;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.launch.Preflight;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.rows.FieldRules;
import io.github.ytbeam.sorted.lookup.Lookup;
import io.github.ytbeam.sorted.lookup.LookupKeys;
import io.github.ytbeam.source.ReadCheck;
import io.github.ytbeam.source.Source;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.util.SerializableUtils;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The transform of {@link YtSortedTableIO#lookup}.
 *
 * <p>Equal keys in a batch are asked for once. A null in a key finds the row whose key has that
 * null, and finds nothing if the column is required. Beam cannot set the pane of an output at the
 * end of a bundle, so do not rely on {@code PaneInfo} after a lookup.
 */
public final class YtSortedLookup<T>
    extends YtReadTransform<PCollection<T>, PCollection<KV<T, @Nullable Row>>, YtSortedLookup<T>> {
  private static final int MOST_KEYS_PER_BATCH = 10_000;
  private static final int MOST_REQUESTS_IN_FLIGHT = 64;

  private @Nullable RichPath table;
  private ImmutableList<String> keyFields = ImmutableList.of();
  private @Nullable SerializableFunction<T, Map<String, ?>> keyFn;
  private int maxKeysPerBatch = 500;
  private int maxRequestsInFlight = 8;
  private Lookup.@Nullable Caching cache;
  private @Nullable ErrorHandler<BadRecord, ?> errorHandler;

  YtSortedLookup() {}

  /** Names the table, as {@code //path}, {@code <cluster=name>//path} or {@code name://path}. */
  public YtSortedLookup<T> from(String table) {
    return with(copy -> copy.table = RichPath.parse(table));
  }

  /**
   * Names the element's field for each key column that is not computed, in the key's order. By
   * default they have the columns' names.
   */
  public YtSortedLookup<T> withKeyFields(String... fields) {
    checkArgument(fields.length > 0, OptionName.KEY_FIELDS + " must name at least one field");
    return with(copy -> copy.keyFields = ImmutableList.copyOf(fields));
  }

  /** Makes each element's key, by column name. The elements then need no schema. */
  public YtSortedLookup<T> withKeyFn(SerializableFunction<T, Map<String, ?>> keyFn) {
    SerializableUtils.ensureSerializable(requireNonNull(keyFn, "keyFn"));
    return with(copy -> copy.keyFn = keyFn);
  }

  /** Limits a request to 1 to 10,000 keys, by default 500. A bundle's last one may be smaller. */
  public YtSortedLookup<T> withMaxKeysPerBatch(int keys) {
    checkRange("maxKeysPerBatch", keys, MOST_KEYS_PER_BATCH);
    return with(copy -> copy.maxKeysPerBatch = keys);
  }

  /** Lets each of the runner's threads have 1 to 64 requests under way. The default is 8. */
  public YtSortedLookup<T> withMaxRequestsInFlight(int requests) {
    checkRange("maxRequestsInFlight", requests, MOST_REQUESTS_IN_FLIGHT);
    return with(copy -> copy.maxRequestsInFlight = requests);
  }

  /**
   * Has each JVM cache up to this many keys, including those with no row, for this long after each
   * was fetched. By default there is no cache.
   */
  public YtSortedLookup<T> withCache(long maxKeys, Duration timeToLive) {
    checkArgument(maxKeys > 0, "maxKeys must be above zero, but is %s", maxKeys);
    checkPositive("timeToLive", timeToLive);
    return with(copy -> copy.cache = new Lookup.Caching(maxKeys, timeToLive));
  }

  /** Sends elements whose keys do not fit the key columns to a handler, instead of failing. */
  public YtSortedLookup<T> withErrorHandler(ErrorHandler<BadRecord, ?> handler) {
    return with(copy -> copy.errorHandler = requireNonNull(handler, "handler"));
  }

  @Override
  public PCollection<KV<T, @Nullable Row>> expand(PCollection<T> input) {
    checkArgument(
        keyFn == null || keyFields.isEmpty(), "Give either withKeyFn() or withKeyFields()");
    checkArgument(
        keyFn != null || input.hasSchema(),
        "The elements have no schema: give them one, or use withKeyFn()");
    PipelineOptions pipeline = input.getPipeline().getOptions();
    Preflight.atExpansion(pipeline, this::checkRunner);
    FieldRules rules = Settings.of(this).fieldRules();
    return new Lookup<>(
            Source.of(this, table, pipeline, input.isBounded() == PCollection.IsBounded.BOUNDED),
            keyFn == null
                ? LookupKeys.ofFields(input, keyFields, rules)
                : new LookupKeys<>(keyFn, List.of(), null, rules),
            maxKeysPerBatch,
            maxRequestsInFlight,
            cache)
        .expand(input, ReadCheck.ofLookup(this, pipeline), errorHandler);
  }

  @Override
  public void validate(@Nullable PipelineOptions options) {
    Preflight.ofStep(options, this::checkRunner);
  }

  private void checkRunner(Preflight preflight) {
    preflight
        .about("Cannot look up rows in " + table)
        .addAll(preflight.runner().obstaclesToEndingBundles());
  }

  @Override
  public void populateDisplayData(DisplayData.Builder builder) {
    super.populateDisplayData(builder);
    builder
        .addIfNotNull(DisplayData.item("table", Objects.toString(table, null)))
        .add(DisplayData.item("maxKeysPerBatch", maxKeysPerBatch))
        .add(DisplayData.item("maxRequestsInFlight", maxRequestsInFlight))
        .addIfNotNull(DisplayData.item("cache", Objects.toString(cache, null)));
  }
}
