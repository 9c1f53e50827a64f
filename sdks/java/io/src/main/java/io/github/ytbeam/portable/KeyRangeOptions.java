package io.github.ytbeam.portable;

import java.util.List;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.values.Row;

/** The options for the two ends of a key range, shared by the sorted and the static read. */
final class KeyRangeOptions {
  static final Schema.Field FROM_KEY =
      Option.field(
          "from_key", FieldType.STRING, "The first key, or a prefix, as the text of a JSON array.");
  static final Schema.Field TO_KEY =
      Option.field(
          "to_key",
          FieldType.STRING,
          "The key or prefix before which to stop, as the text of a JSON array.");

  private KeyRangeOptions() {}

  /** Returns the key prefix of one end of the range, or an empty list if that end is open. */
  static List<Object> key(Schema.Field end, Row configuration) {
    return Option.parse(end, configuration, JsonText::array, List.of());
  }
}
