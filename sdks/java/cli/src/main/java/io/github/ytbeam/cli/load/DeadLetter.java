package io.github.ytbeam.cli.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.base.Utf8;
import io.github.ytbeam.cli.wording.Wording;
import java.io.IOException;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.util.CoderUtils;
import org.jspecify.annotations.Nullable;

/**
 * A rejected line and its cause.
 *
 * @param line null if the server refused the row, for by then the line is gone
 * @param text the line, or else the row as it was sent
 */
record DeadLetter(@Nullable Line line, String text, String cause) {
  private static final int SHOWN_CHARACTERS = 300;

  static DeadLetter of(BadRecord bad, Wording wording) throws IOException {
    String cause =
        wording.reword(
            bad.getFailure().getDescription().replace("java.lang.IllegalArgumentException: ", ""));
    Line line = lineOf(bad);
    return line == null
        ? new DeadLetter(null, requireNonNull(bad.getRecord().getHumanReadableJsonRecord()), cause)
        : new DeadLetter(line, new String(line.bytes(), UTF_8), JsonLine.fault(line).orElse(cause));
  }

  static @Nullable Line lineOf(BadRecord bad) throws IOException {
    BadRecord.Record record = bad.getRecord();
    return Line.CODER.toString().equals(record.getCoder())
        ? CoderUtils.decodeFromByteArray(Line.CODER, record.getEncodedRecord())
        : null;
  }

  String toJson() {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    if (line == null) {
      json.put("row", text);
    } else {
      if (!line.place().file().isEmpty()) {
        json.put("file", line.place().file());
      }
      json.put("lineNumber", line.place().number()).put("line", text);
      if (!Utf8.isWellFormed(line.bytes())) {
        json.put("lineBase64", line.bytes());
      }
    }
    return json.put("cause", cause).toString();
  }

  String toMessage() {
    return "%s was rejected: %s. It reads: %s"
        .formatted(
            line == null ? "A row" : "Line " + line.place(),
            cause,
            Ascii.truncate(text, SHOWN_CHARACTERS, "..."));
  }
}
