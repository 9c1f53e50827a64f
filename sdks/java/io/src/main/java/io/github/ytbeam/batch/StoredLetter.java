package io.github.ytbeam.batch;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Strings;
import com.google.common.hash.Hashing;
import io.github.ytbeam.protocol.schema.RowLimits;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.sorted.model.YtMutation;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.schemas.SchemaCoder;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.util.CoderUtils;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/**
 * A bad record as a row of a table, from whichever stage it came. The columns are a stored format.
 *
 * @param coder the name of the element's coder, or {@link DeadLetters#YSON}
 */
@Internal
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record StoredLetter(
    String table, @Nullable String json, @Nullable String coder, byte @Nullable [] encoded) {
  public static final String SCHEMA =
"""
[{name=table;type=utf8;sort_order=ascending};{name=id;type=utf8;sort_order=ascending};
 {name=failed_at;type=timestamp};{name=reason;type=utf8};{name=json;type=utf8};
 {name=coder;type=utf8};{name=encoded;type=string}]
""";

  private static final Pattern KIND = Pattern.compile("(DELETE|UPDATE_BEFORE) of ");
  private static final ObjectMapper JSON = new ObjectMapper();

  /**
   * Notes before a record's coder that its element is a DELETE or an UPDATE_BEFORE, which its bytes
   * do not say.
   */
  public static BadRecord withKind(BadRecord bad, String kind) {
    BadRecord.Record plain = bad.getRecord();
    return BadRecord.builder()
        .setFailure(bad.getFailure())
        .setRecord(
            BadRecord.Record.builder()
                .setHumanReadableJsonRecord(plain.getHumanReadableJsonRecord())
                .setEncodedRecord(plain.getEncodedRecord())
                .setCoder(kind + " of " + plain.getCoder())
                .build())
        .build();
  }

  /** The key is a digest of the content, so that a record which comes again stays one row. */
  public static YtMutation toMutation(BadRecord bad) {
    BadRecord.Record record = bad.getRecord();
    String reason = bad.getFailure().getDescription();
    String json = record.getHumanReadableJsonRecord();
    byte[] content =
        requireNonNullElseGet(record.getEncodedRecord(), () -> (json + reason).getBytes(UTF_8));
    Map<String, @Nullable Object> fields = new HashMap<>();
    fields.put("table", BadRowException.tableIn(reason).orElse(""));
    fields.put(
        "id",
        Hashing.sha256().hashBytes(content)
            + kindIn(record.getCoder()).map(kind -> " " + kind).orElse(""));
    fields.put("failed_at", Instant.ofEpochMilli(System.currentTimeMillis()));
    fields.put("reason", wellFormed(reason));
    // The JSON is only for people, and can be several times as long as the element.
    fields.put(
        "json",
        json == null || json.getBytes(UTF_8).length > RowLimits.MAX_VALUE_BYTES
            ? null
            : wellFormed(json));
    fields.put("coder", record.getCoder());
    fields.put("encoded", record.getEncodedRecord());
    return YtMutation.overwrite(fields);
  }

  public static StoredLetter of(Row row) {
    return new StoredLetter(
        requireNonNull(row.getString("table")),
        row.getString("json"),
        row.getString("coder"),
        row.getBytes("encoded"));
  }

  /** Returns whether this holds a change that was refused after batching, and no element. */
  public boolean isChange() {
    return DeadLetters.YSON.equals(coder);
  }

  /** Returns what {@link #withKind} has noted. */
  public Optional<String> kind() {
    return kindIn(coder);
  }

  public YtMutation change() {
    return RefusedRow.toMutation(YsonParser.parse(content()));
  }

  /**
   * Decodes the element, and checks it against the letter's JSON, which {@code toJson} has made.
   */
  public <T> T element(Coder<T> elementCoder, Function<T, String> toJson) throws IOException {
    T element = CoderUtils.decodeFromByteArray(elementCoder, content());
    // A schema's coder stores no names, so it would take the bytes of other fields without a word.
    if (elementCoder instanceof SchemaCoder && json != null && !JSON.readTree(json).isTextual()) {
      checkArgument(
          JSON.readTree(json).equals(JSON.readTree(wellFormed(toJson.apply(element)))),
          "its fields are not those of the coder's schema");
    }
    return element;
  }

  public BadRecord.Record.Builder toRecord() {
    return BadRecord.Record.builder()
        .setHumanReadableJsonRecord(json)
        .setCoder(coder)
        .setEncodedRecord(encoded);
  }

  private static Optional<String> kindIn(@Nullable String coder) {
    Matcher kind = KIND.matcher(Strings.nullToEmpty(coder));
    return kind.lookingAt() ? Optional.of(kind.group(1)) : Optional.empty();
  }

  private byte[] content() {
    checkArgument(encoded != null, "it holds no encoded element");
    return requireNonNull(encoded);
  }

  /** Half a surrogate pair may be what made the row bad, and must not make its letter bad too. */
  private static String wellFormed(String text) {
    return new String(text.getBytes(UTF_8), UTF_8);
  }
}
