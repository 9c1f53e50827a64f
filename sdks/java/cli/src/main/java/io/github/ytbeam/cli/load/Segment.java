package io.github.ytbeam.cli.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Some whole lines of a file. {@code TextIO} would not number them, and alters bad UTF-8. */
record Segment(String file, long offset, int length, Line.Place first) implements Serializable {
  private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";
  private static final Pattern BLANK = Pattern.compile("[ \t]*");

  /** Returns the lines that are not blank, without line ends and byte order marks. */
  List<Line> read() throws IOException {
    byte[] bytes = new byte[length];
    try (RandomAccessFile in = new RandomAccessFile(file, "r")) {
      if (in.length() < offset + length) {
        throw new IOException(file + " has become shorter during the load");
      }
      in.seek(offset);
      in.readFully(bytes);
    }
    List<Line> lines = new ArrayList<>();
    Line.Place place = first;
    // In this charset each byte is one character.
    for (String raw : new String(bytes, ISO_8859_1).lines().toList()) {
      String line = raw.startsWith(BYTE_ORDER_MARK) ? raw.substring(BYTE_ORDER_MARK.length()) : raw;
      if (!BLANK.matcher(line).matches()) {
        lines.add(new Line(place, line.getBytes(ISO_8859_1)));
      }
      place = place.next();
    }
    return lines;
  }
}
