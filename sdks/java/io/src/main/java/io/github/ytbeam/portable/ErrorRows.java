package io.github.ytbeam.portable;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import io.github.ytbeam.batch.DeadLetters;
import java.util.function.Function;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderException;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.transforms.providers.ErrorHandling;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler.BadRecordErrorHandler;
import org.apache.beam.sdk.util.CoderUtils;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;

/**
 * Turns bad records into the rows of {@link ErrorHandling#errorSchema}. A row that the server
 * refused has lost its element, so {@code failed_row} is null and the message holds its columns.
 */
final class ErrorRows<E> extends PTransform<PCollection<BadRecord>, PCollection<Row>> {
  static final Schema.Field OPTION =
      Option.field(
          "error_handling",
          Schema.FieldType.row(
              Schema.of(
                  Schema.Field.of("output", Schema.FieldType.STRING)
                      .withDescription("The name of the output."))),
          "Adds an output for bad rows. Without it, a bad row fails the job.");

  private final ToRowFn<E> toRow;

  /**
   * Applies a transform, with an error handler if the configuration asks for one.
   *
   * @param withHandler the transform's {@code withErrorHandler}
   */
  static <T> PCollectionRowTuple alongside(
      Row configuration,
      PCollection<Row> input,
      T transform,
      Function<ErrorHandler<BadRecord, ?>, T> withHandler,
      Function<T, PCollectionRowTuple> apply) {
    return alongside(
        configuration,
        new ErrorRows<>(input.getCoder(), input.getSchema(), row -> row),
        input.getPipeline(),
        transform,
        withHandler,
        apply);
  }

  /** Like the other {@code alongside}, for a transform whose elements are not rows. */
  static <T> PCollectionRowTuple alongside(
      Row configuration,
      ErrorRows<?> errorRows,
      Pipeline pipeline,
      T transform,
      Function<ErrorHandler<BadRecord, ?>, T> withHandler,
      Function<T, PCollectionRowTuple> apply) {
    Row errorHandling = configuration.getRow(OPTION.getName());
    if (errorHandling == null) {
      return apply.apply(transform);
    }
    BadRecordErrorHandler<PCollection<Row>> errors =
        pipeline.registerBadRecordErrorHandler(errorRows);
    PCollectionRowTuple outputs = apply.apply(withHandler.apply(errors));
    errors.close();
    String tag = requireNonNull(errorHandling.getString("output"));
    checkArgument(!outputs.has(tag), "The error output needs another name than %s", tag);
    return outputs.and(tag, requireNonNull(errors.getOutput()));
  }

  ErrorRows(Coder<E> coder, Schema failedRow, SerializableFunction<E, Row> toFailedRow) {
    Schema standard = ErrorHandling.errorSchema(failedRow);
    this.toRow =
        new ToRowFn<>(
            coder,
            toFailedRow,
            Schema.of(
                standard.getField("failed_row").withNullable(true),
                standard.getField("error_message")));
  }

  @Override
  public PCollection<Row> expand(PCollection<BadRecord> records) {
    return records.apply(ParDo.of(toRow)).setRowSchema(toRow.schema);
  }

  private static final class ToRowFn<E> extends DoFn<BadRecord, Row> {

    private final Coder<E> inputCoder;
    private final SerializableFunction<E, Row> toFailedRow;
    private final Schema schema;

    private ToRowFn(Coder<E> inputCoder, SerializableFunction<E, Row> toFailedRow, Schema schema) {
      this.toFailedRow = toFailedRow;
      this.inputCoder = inputCoder;
      this.schema = schema;
    }

    @ProcessElement
    public void processElement(@Element BadRecord bad, OutputReceiver<Row> out)
        throws CoderException {
      BadRecord.Record record = bad.getRecord();
      String message = bad.getFailure().getDescription();
      byte[] element =
          DeadLetters.YSON.equals(record.getCoder()) ? null : record.getEncodedRecord();
      Row.Builder row = Row.withSchema(schema);
      if (element == null) {
        row.addValue(null).addValue(message + ". The row: " + record.getHumanReadableJsonRecord());
      } else {
        row.addValue(toFailedRow.apply(CoderUtils.decodeFromByteArray(inputCoder, element)))
            .addValue(message);
      }
      out.output(row.build());
    }
  }
}
