package io.github.ytbeam.batch;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.base.Throwables;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonJson;
import io.github.ytbeam.protocol.yson.YsonText;
import io.github.ytbeam.rows.Json;
import java.io.IOException;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.schemas.SchemaCoder;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.util.CoderUtils;

/**
 * Makes the records that an error handler gets.
 *
 * <p>Beam's own {@code BadRecordRouter} would log an error for every {@code Row}, which it cannot
 * turn into JSON.
 */
public final class DeadLetters {
  private DeadLetters() {}

  /** Describes an element that was refused before it was sent. */
  public static <T> BadRecord ofElement(T element, Coder<T> coder, BadRowException reason) {
    BadRecord.Record.Builder record = BadRecord.Record.builder().setCoder(coder.toString());
    try {
      Object readable =
          element != null && coder instanceof SchemaCoder<T> schema
              ? schema.getToRowFunction().apply(element)
              : element;
      record.setHumanReadableJsonRecord(Json.describe(readable));
    } catch (RuntimeException breaksItsSchema) {
      record.addHumanReadableJson(element);
    }
    try {
      record.setEncodedRecord(CoderUtils.encodeToByteArray(coder, element));
    } catch (IOException | RuntimeException breaksItsCoder) {
      record.setEncodedRecord(null);
    }
    return record(record, String.valueOf(reason.getMessage()), reason);
  }

  /** Describes a row that the server refused. By now the element itself is gone. */
  public static BadRecord ofRow(Yson row, String description, BadRowException reason) {
    return record(
        BadRecord.Record.builder()
            .setHumanReadableJsonRecord(YsonJson.TEXT.write(row))
            .setCoder("YSON")
            .setEncodedRecord(YsonText.write(row).getBytes(US_ASCII)),
        description,
        reason);
  }

  private static BadRecord record(
      BadRecord.Record.Builder row, String description, BadRowException reason) {
    return BadRecord.builder()
        .setRecord(row.build())
        .setFailure(
            BadRecord.Failure.builder()
                .setDescription(description)
                .setException(reason.toString())
                .setExceptionStacktrace(Throwables.getStackTraceAsString(reason))
                .build())
        .build();
  }
}
