package io.github.ytbeam;

import static java.util.Objects.requireNonNullElseGet;

import io.github.ytbeam.batch.ColumnFilter;
import io.github.ytbeam.launch.Preflight;
import io.github.ytbeam.retry.RetryPolicy;
import io.github.ytbeam.rows.FieldRules;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Gives other packages the options that the base transforms hold. Getters on the transforms
 * themselves would put internal types in the API.
 */
@Internal
public abstract class Settings {
  private static final Duration BOUNDED_READ_LIMIT = Duration.standardMinutes(10);

  private final YtTransform<?, ?, ?> transform;

  private Settings(YtTransform<?, ?, ?> transform) {
    this.transform = transform;
  }

  public static OfRead of(YtReadTransform<?, ?, ?> read) {
    return new OfRead(read);
  }

  public static OfElements of(YtElementTransform<?, ?, ?> transform) {
    return new OfElements(transform);
  }

  public static OfWrite of(YtWriteTransform<?, ?, ?> write) {
    return new OfWrite(write);
  }

  /** Returns why a sink could take a delete for an insert, unless the user turned the check off. */
  public static Optional<String> lossOfValueKinds(Preflight preflight, PCollection<?> input) {
    return preflight.options().as(YtOptions.class).getYtAllowLostValueKinds()
        ? Optional.empty()
        : preflight.lossOfValueKinds(input);
  }

  public Clusters clusters(PipelineOptions pipeline) {
    return Clusters.of(
        requireNonNullElseGet(transform.connection, () -> YtConnection.fromOptions(pipeline)),
        pipeline);
  }

  public RetryPolicy retryPolicy(boolean bounded) {
    Duration limit = retryLimit(bounded);
    return limit == null
        ? RetryPolicy.standard(transform.backoffDuration, bounded)
        : RetryPolicy.limitedTo(limit, transform.backoffDuration);
  }

  /** Returns null if only the limits of {@link RetryPolicy#standard} apply. */
  @Nullable Duration retryLimit(boolean bounded) {
    return transform.maxRetryDuration;
  }

  /** Returns a read that has this transform's connection and retries. */
  public <R extends YtReadTransform<?, ?, R>> R connectAlike(R read) {
    return read.with(
        copy -> {
          copy.connection = transform.connection;
          copy.backoffDuration = transform.backoffDuration;
          copy.maxRetryDuration = transform.maxRetryDuration;
        });
  }

  public boolean validation() {
    return transform.validation;
  }

  public FieldRules fieldRules() {
    return transform.fieldRules;
  }

  public static final class OfRead extends Settings {
    public final List<String> columns;
    public final Set<String> textColumns;
    public final @Nullable Schema schema;
    public final boolean sqlTypes;

    private OfRead(YtReadTransform<?, ?, ?> read) {
      super(read);
      this.columns = read.columns;
      this.textColumns = read.textColumns;
      this.schema = read.schema;
      this.sqlTypes = read.sqlTypes;
    }

    // A bounded read has a time limit: nobody watches a batch job, and a mistake in a query has no
    // error code that would tell it from an outage.
    @Override
    @Nullable Duration retryLimit(boolean bounded) {
      Duration given = super.retryLimit(bounded);
      return given == null && bounded ? BOUNDED_READ_LIMIT : given;
    }
  }

  public static class OfElements extends Settings {
    public final ColumnFilter columnFilter;

    private OfElements(YtElementTransform<?, ?, ?> transform) {
      super(transform);
      this.columnFilter = transform.columnFilter;
    }
  }

  public static final class OfWrite extends OfElements {
    public final @Nullable ErrorHandler<BadRecord, ?> errorHandler;

    private OfWrite(YtWriteTransform<?, ?, ?> write) {
      super(write);
      this.errorHandler = write.errorHandler;
    }
  }
}
