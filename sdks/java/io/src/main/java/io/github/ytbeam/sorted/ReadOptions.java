package io.github.ytbeam.sorted;

import static java.util.Objects.requireNonNullElseGet;

import com.google.auto.value.AutoValue;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.retry.RetryPolicy;
import io.github.ytbeam.rows.FieldTypes;
import io.github.ytbeam.runners.Portability;
import io.github.ytbeam.sorted.read.Projection;
import io.github.ytbeam.sorted.read.ReadCheck;
import io.github.ytbeam.sorted.read.Source;
import java.io.Serializable;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/** The options that all the reading transforms have. */
@AutoValue
abstract class ReadOptions implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Duration BOUNDED_LIMIT = Duration.standardMinutes(10);

  static final ReadOptions DEFAULTS =
      new AutoValue_ReadOptions.Builder()
          .setProjection(Projection.ALL)
          .setBackoffDuration(Duration.standardSeconds(3))
          .setValidation(true)
          .build();

  Source source(RichPath table, PipelineOptions pipeline, boolean bounded) {
    Duration limit = maxRetryDuration();
    // Nobody watches a batch job, and the server gives a query's own mistakes no code of their own.
    RetryPolicy byDefault =
        bounded
            ? RetryPolicy.limitedTo(BOUNDED_LIMIT, backoffDuration())
            : RetryPolicy.standard(backoffDuration(), /* boundedInput= */ false);
    return new Source(
        requireNonNullElseGet(connection(), () -> YtConnection.fromOptions(pipeline))
            .withDefaults(pipeline)
            .resolve(table.cluster()),
        table.path(),
        limit == null ? byDefault : RetryPolicy.limitedTo(limit, backoffDuration()));
  }

  ReadCheck check(PipelineOptions pipeline) {
    return new ReadCheck(
        projection(),
        Portability.isExpansion(pipeline) ? FieldTypes.PORTABLE : FieldTypes.JAVA,
        validation());
  }

  void describe(DisplayData.Builder builder) {
    YtConnection connection = connection();
    if (connection != null) {
      builder.include("connection", connection);
    }
    Schema schema = projection().schema();
    builder
        .addIfNotDefault(
            DisplayData.item(
                "columns",
                (schema == null ? projection().columns() : schema.getFieldNames()).toString()),
            "[]")
        .add(DisplayData.item("backoffDuration", backoffDuration()))
        .addIfNotNull(DisplayData.item("maxRetryDuration", maxRetryDuration()))
        .addIfNotDefault(DisplayData.item("validation", validation()), true);
  }

  abstract @Nullable YtConnection connection();

  abstract Projection projection();

  abstract Duration backoffDuration();

  abstract @Nullable Duration maxRetryDuration();

  abstract boolean validation();

  abstract Builder toBuilder();

  @AutoValue.Builder
  abstract static class Builder {
    abstract Builder setConnection(YtConnection connection);

    abstract Builder setProjection(Projection projection);

    abstract Builder setBackoffDuration(Duration duration);

    abstract Builder setMaxRetryDuration(Duration duration);

    abstract Builder setValidation(boolean validation);

    abstract ReadOptions build();
  }
}
