package io.github.ytbeam.portable;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtCommit;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.transforms.SchemaTransform;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler.BadRecordErrorHandler;
import org.apache.beam.sdk.transforms.windowing.DefaultTrigger;
import org.apache.beam.sdk.transforms.windowing.GlobalWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;

/** The sorted sink as a schema transform. Its outputs are in the global window. */
final class SortedWrite extends SchemaTransform {
  static final String COMMITS = "commits";
  static final Schema.Field ERROR_HANDLING =
      Option.field(
          "error_handling",
          Schema.FieldType.row(Schema.builder().addStringField("output").build()),
          "Names the output for bad rows. Without it, a bad row fails the job.");

  private static final long serialVersionUID = 1L;
  private static final Schema COMMIT =
      Schema.builder()
          .addStringField("table")
          .addInt64Field("written")
          .addInt64Field("rejected")
          .addInt64Field("stale")
          .build();

  private final Row configuration;

  SortedWrite(Row configuration) {
    this.configuration = configuration;
  }

  @Override
  public PCollectionRowTuple expand(PCollectionRowTuple input) {
    try {
      return write(input.getSinglePCollection());
    } catch (IllegalArgumentException e) {
      // Without the cause: Python shows the whole trace, and it would repeat the Java wording.
      throw new IllegalArgumentException(OptionNames.in(String.valueOf(e.getMessage())));
    }
  }

  private PCollectionRowTuple write(PCollection<Row> rows) {
    checkArgument(
        rows.hasSchema(),
        "The input has no schema. In Python, make its elements beam.Row, or a NamedTuple that is"
            + " registered with beam.coders.registry.register_coder(TYPE, beam.coders.RowCoder)");
    YtSortedTableIO.Write<Row> write =
        SortedWriteOptions.write(configuration, rows.getSchema())
            .withConnection(
                ConnectionOptions.connection(configuration, rows.getPipeline().getOptions()));
    Row errorHandling = configuration.getRow(ERROR_HANDLING.getName());
    if (errorHandling == null) {
      return commits(rows, write);
    }
    String errorTag = requireNonNull(errorHandling.getString("output"));
    checkArgument(
        !errorTag.equals(COMMITS), "The error output needs another name than %s", COMMITS);
    BadRecordErrorHandler<PCollection<Row>> errors =
        rows.getPipeline().registerBadRecordErrorHandler(new ErrorRows(rows));
    PCollectionRowTuple commits = commits(rows, write.withErrorHandler(errors));
    errors.close();
    return commits.and(errorTag, requireNonNull(errors.getOutput()));
  }

  private static PCollectionRowTuple commits(
      PCollection<Row> rows, YtSortedTableIO.Write<Row> write) {
    return PCollectionRowTuple.of(
        COMMITS,
        // Putting commits back in their windows takes a window function that only Java knows.
        rows.apply(
                "ToGlobalWindow",
                Window.<Row>into(new GlobalWindows())
                    .triggering(DefaultTrigger.of())
                    .discardingFiredPanes()
                    .withAllowedLateness(Duration.ZERO))
            .apply("Write", write)
            .getCommits()
            .apply("ToRows", MapElements.into(TypeDescriptors.rows()).via(SortedWrite::toRow))
            .setRowSchema(COMMIT));
  }

  private static Row toRow(YtCommit commit) {
    return Row.withSchema(COMMIT)
        .addValues(commit.getTable(), commit.getWritten(), commit.getRejected(), commit.getStale())
        .build();
  }
}
