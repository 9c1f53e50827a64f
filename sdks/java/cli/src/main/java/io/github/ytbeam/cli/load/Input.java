package io.github.ytbeam.cli.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import com.google.common.primitives.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.io.Compression;
import org.jspecify.annotations.Nullable;

/** Some JSON Lines files in order, cut into segments that workers read side by side. */
public final class Input implements AutoCloseable {
  static final int SEGMENT_BYTES = 1 << 20;
  private static final int MAX_LINE_BYTES = 32 << 20;

  private static final ImmutableSet<Compression> UNPACKED =
      Sets.immutableEnumSet(Compression.GZIP, Compression.BZIP2);

  private final Path path;
  private final List<Path> files;
  private final List<Path> unpackedCopies = new ArrayList<>();
  private final List<Segment> segments = new ArrayList<>();
  private long lines;

  private Input(Path path, List<Path> files) {
    this.path = path;
    this.files = files;
  }

  /**
   * Reads through a file, a folder or the matches of a glob once, to count the lines and find where
   * they start.
   */
  public static Input scan(Path path) throws IOException {
    Input input = new Input(path, InputFiles.match(path));
    try {
      for (Path file : input.files) {
        input.add(file);
      }
    } catch (IOException | RuntimeException e) {
      input.close();
      throw e;
    }
    return input;
  }

  @Override
  public void close() throws IOException {
    for (Path copy : unpackedCopies) {
      Files.deleteIfExists(copy);
    }
  }

  boolean includes(Path other) throws IOException {
    for (Path file : files) {
      if (Files.exists(other) && Files.isSameFile(file, other)) {
        return true;
      }
    }
    return false;
  }

  private void add(Path file) throws IOException {
    Compression compression = Compression.detect(Ascii.toLowerCase(file.toString()));
    Path plain = UNPACKED.contains(compression) ? unpack(file, compression) : file;
    ForeignFormats.refuse(file, plain);
    try (InputStream in = Files.newInputStream(plain)) {
      cut(in, file, plain);
    }
  }

  /** Workers cannot start in the middle of a compressed file, so they read a copy. */
  private Path unpack(Path file, Compression compression) throws IOException {
    Path copy = Files.createTempFile("ytbeam-input-", ".jsonl");
    copy.toFile().deleteOnExit();
    unpackedCopies.add(copy);
    try (ReadableByteChannel packed = Files.newByteChannel(file);
        OutputStream out = Files.newOutputStream(copy)) {
      Channels.newInputStream(compression.readDecompressed(packed)).transferTo(out);
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "Cannot unpack " + file + ", which may be cut short or damaged: " + e, e);
    }
    return copy;
  }

  /** Returns the fields of about {@code count} evenly spaced lines, leaving out malformed ones. */
  public List<Map<String, @Nullable Object>> sample(int count) throws IOException {
    long step = Math.max(1, lines / count);
    List<Map<String, @Nullable Object>> rows = new ArrayList<>();
    long seen = 0;
    for (Segment segment : segments) {
      for (Line line : segment.read()) {
        if (seen++ % step == 0 && JsonLine.fault(line).isEmpty()) {
          rows.add(JsonLine.parse(line));
        }
      }
    }
    return rows;
  }

  @Override
  public String toString() {
    return files.size() == 1 ? files.get(0).toString() : files.size() + " files in " + path;
  }

  List<Segment> segments() {
    return segments;
  }

  /** Returns the number of lines, blank ones included. */
  long lines() {
    return lines;
  }

  private void cut(InputStream in, Path file, Path plain) throws IOException {
    String name = files.size() == 1 ? "" : file.toString();
    long linesBefore = lines;
    byte[] buffer = new byte[1 << 16];
    long position = 0;
    long lineStart = 0;
    long segmentStart = 0;
    long firstLine = 1;
    byte previous = '\n';
    for (int size = in.read(buffer); size >= 0; size = in.read(buffer)) {
      for (int i = 0; i < size; i++, position++) {
        // Lines end as in String.lines(), which Segment uses.
        if (previous == '\n' || (previous == '\r' && buffer[i] != '\n')) {
          lines++;
          lineStart = position;
          if (position - segmentStart >= SEGMENT_BYTES) {
            addSegment(
                plain,
                segmentStart,
                position,
                new Line.Place(name, firstLine, linesBefore + firstLine));
            segmentStart = position;
            firstLine = lines - linesBefore;
          }
        } else if (position - lineStart > MAX_LINE_BYTES && buffer[i] != '\n') {
          throw new IllegalArgumentException(
              "Line "
                  + (lines - linesBefore)
                  + " of "
                  + file
                  + " is longer than the limit of 32 MiB");
        }
        previous = buffer[i];
      }
    }
    if (position > 0) {
      addSegment(
          plain, segmentStart, position, new Line.Place(name, firstLine, linesBefore + firstLine));
    }
  }

  private void addSegment(Path plain, long start, long end, Line.Place first) {
    segments.add(new Segment(plain.toAbsolutePath().toString(), start, (int) (end - start), first));
  }

  /** Returns whether any line has this text. */
  public boolean mentions(String text) throws IOException {
    for (Segment segment : segments()) {
      if (segment.read().stream()
          .anyMatch(line -> Bytes.indexOf(line.bytes(), text.getBytes(UTF_8)) >= 0)) {
        return true;
      }
    }
    return false;
  }
}
