package io.github.ytbeam.batch;

import static com.google.common.base.Strings.nullToEmpty;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import io.github.ytbeam.launch.RunnerLimits;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonJson;
import io.github.ytbeam.protocol.yson.YsonText;
import io.github.ytbeam.rows.Json;
import java.io.IOException;
import java.io.Serializable;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.beam.sdk.annotations.Internal;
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
@Internal
public final class DeadLetters implements Serializable {

  /** The coder's name in a record that holds a row as text YSON, and no element. */
  public static final String YSON = "YSON";

  private static final int EXCERPT_CHARS = 65_536;

  private final RunnerLimits limits;

  public DeadLetters(RunnerLimits limits) {
    this.limits = limits;
  }

  /** Describes an element that was refused before it was sent. */
  public <T> BadRecord ofElement(T element, Coder<T> coder, Exception reason) {
    return ofElement(element, coder, () -> jsonOf(element, coder), reason);
  }

  public static <T> String jsonOf(T element, Coder<T> coder) {
    return Json.describe(
        element != null && coder instanceof SchemaCoder<T> schema
            ? schema.getToRowFunction().apply(element)
            : element);
  }

  /** Like the other {@code ofElement}, for an element that may have a JSON form of its own. */
  public <T> BadRecord ofElement(
      T element, Coder<T> coder, Supplier<String> json, Exception reason) {
    BadRecord.Record.Builder record = BadRecord.Record.builder().setCoder(coder.toString());
    try {
      record.setHumanReadableJsonRecord(json.get());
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

  /** Gives a new reason to what an earlier record held. */
  public BadRecord again(BadRecord.Record.Builder earlier, Exception reason) {
    return record(earlier, String.valueOf(reason.getMessage()), reason);
  }

  /** Describes a change that was refused after batching, with all that a replay needs. */
  public BadRecord ofChange(Change change, String description, BadRowException reason) {
    return ofRow(RefusedRow.of(change), description, reason);
  }

  /** Describes a row that the server refused. By now the element itself is gone. */
  public BadRecord ofRow(Yson row, String description, BadRowException reason) {
    return record(
        BadRecord.Record.builder()
            .setHumanReadableJsonRecord(YsonJson.TEXT.write(row.withoutAttributes()))
            .setCoder(YSON)
            .setEncodedRecord(YsonText.write(row).getBytes(US_ASCII)),
        description,
        reason);
  }

  /** Returns about how much a record takes in a shuffle. */
  public static long bytesOf(BadRecord record) {
    BadRecord.Failure failure = record.getFailure();
    return requireNonNullElse(record.getRecord().getEncodedRecord(), new byte[0]).length
        + Stream.of(
                record.getRecord().getHumanReadableJsonRecord(),
                failure.getDescription(),
                failure.getException(),
                failure.getExceptionStacktrace())
            .mapToLong(text -> nullToEmpty(text).getBytes(UTF_8).length)
            .sum();
  }

  // A record holds its row twice, as JSON and encoded, and the handler may shuffle it. If it is too
  // large for the runner, cut the JSON short first, and drop the encoded row only if need be.
  private BadRecord record(BadRecord.Record.Builder row, String description, Exception reason) {
    BadRecord whole = record(row.build(), description, reason);
    if (bytesOf(whole) <= limits.elementBytes()) {
      return whole;
    }
    String json = nullToEmpty(whole.getRecord().getHumanReadableJsonRecord());
    row.setHumanReadableJsonRecord(Json.describe(Ascii.truncate(json, EXCERPT_CHARS, "...")));
    BadRecord shortened =
        record(
            row.build(),
            description + ". To fit the runner, this record's JSON is cut short",
            reason);
    return bytesOf(shortened) <= limits.elementBytes()
        ? shortened
        : record(
            row.setEncodedRecord(null).build(),
            description + ". To fit the runner, this record has only the start of the row's JSON",
            reason);
  }

  private static BadRecord record(BadRecord.Record row, String description, Exception reason) {
    return BadRecord.builder()
        .setRecord(row)
        .setFailure(
            BadRecord.Failure.builder()
                .setDescription(description)
                .setException(reason.toString())
                .setExceptionStacktrace(Throwables.getStackTraceAsString(reason))
                .build())
        .build();
  }
}
