package io.github.ytbeam.cli.load;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Utf8;
import io.github.ytbeam.rows.ExactJson;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a line as one JSON object, with exact numbers. The sink converts them by column type. */
final class JsonLine {
  private JsonLine() {}

  /**
   * Returns a line's fields.
   *
   * @throws IllegalArgumentException saying why the line is malformed
   */
  static Map<String, @Nullable Object> parse(Line line) {
    checkArgument(Utf8.isWellFormed(line.bytes()), "the line is not UTF-8; save the file as UTF-8");
    return ExactJson.parseObject(line.bytes(), "the line");
  }

  /** Says why a line is malformed, if it is. */
  static Optional<String> fault(Line line) {
    try {
      parse(line);
      return Optional.empty();
    } catch (IllegalArgumentException e) {
      return Optional.ofNullable(e.getMessage());
    }
  }
}
