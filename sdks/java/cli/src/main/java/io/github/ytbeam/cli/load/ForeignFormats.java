package io.github.ytbeam.cli.load;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Names the format of a file that is not JSON Lines, in place of rejecting each of its lines. */
final class ForeignFormats {
  private static final int HEAD_BYTES = 64 << 10;
  private static final String IN_YAML =
      "load it with a YAML pipeline that begins with %s, as in examples/yaml/load_orders.yaml";

  /** Each pattern matches the start of a file, with a character for each byte. */
  private static final ImmutableMap<String, String> ADVICE_BY_START =
      ImmutableMap.<String, String>builder()
          .put("PAR1", "Parquet; " + IN_YAML.formatted("ReadFromParquet"))
          .put("Obj\\x01", "Avro; " + IN_YAML.formatted("ReadFromAvro"))
          .put(
              "PK\\x03\\x04|(?s).{257}ustar {0,2}\\x00",
              "an archive or a spreadsheet; unpack it, and give the files inside")
          .put("\\x1f\\x8b", "gzip; end its name with .gz")
          .put(
              "\\x28\\xb5\\x2f\\xfd|\\xfd7zXZ",
              "compressed with zstd or xz; unpack it, or use gzip")
          .put("\\xff\\xfe|\\xfe\\xff|\\{\\x00|\\x00\\{", "UTF-16 or UTF-32; save it as UTF-8")
          .put(
              "(\\xef\\xbb\\xbf)?\\s*\\[\\s*([{\\]]|\\z)",
              "a JSON array; convert it with: jq -c '.[]' FILE")
          .put(
              "(\\xef\\xbb\\xbf)?\\s*\\{[ \\t]*[\\r\\n]\\s*\"",
              "JSON that spans lines; convert it with: jq -c . FILE")
          .buildOrThrow();

  private ForeignFormats() {}

  /** Takes the file as the user knows it, and its uncompressed content. */
  static void refuse(Path file, Path plain) throws IOException {
    String head;
    try (InputStream in = Files.newInputStream(plain)) {
      head = new String(in.readNBytes(HEAD_BYTES), StandardCharsets.ISO_8859_1);
    }
    Optional<String> advice =
        ADVICE_BY_START.entrySet().stream()
            .filter(format -> Pattern.compile(format.getKey()).matcher(head).lookingAt())
            .map(Map.Entry::getValue)
            .findFirst()
            .or(
                () ->
                    isTable(head)
                        ? Optional.of("CSV; " + IN_YAML.formatted("ReadFromCsv"))
                        : Optional.empty());
    checkArgument(
        advice.isEmpty(),
        "%s is not JSON Lines, with one object on each line. It is %s",
        file,
        advice.orElse(""));
  }

  private static boolean isTable(String head) {
    return CharMatcher.anyOf(",;\t").matchesAnyOf(head)
        && head.lines().noneMatch(line -> line.matches("(?s)(\\xef\\xbb\\xbf)?\\s*[{\\[].*"));
  }
}
