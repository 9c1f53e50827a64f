package io.github.ytbeam.cli.load;

import io.github.ytbeam.sorted.model.YtMutation;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import org.apache.beam.sdk.coders.AtomicCoder;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.NullableCoder;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.jspecify.annotations.Nullable;

/** A line of the input, as bytes: decoding would alter one that is not UTF-8. */
public final class Line {
  static final AtomicCoder<Line> CODER = new LineCoder();

  /**
   * Where a line is.
   *
   * @param file empty if the input has only one
   * @param number its position in that file, counting from 1
   * @param order its position in the whole input
   */
  record Place(String file, long number, long order) implements Serializable {
    private static final long serialVersionUID = 1L;

    Place next() {
      return new Place(file, number + 1, order + 1);
    }

    @Override
    public String toString() {
      return number + (file.isEmpty() ? "" : " of " + file);
    }
  }

  private final Place place;
  private final byte[] bytes;
  private final @Nullable YtMutation merged;

  Line(Place place, byte[] bytes) {
    this(place, bytes, /* merged= */ null);
  }

  private Line(Place place, byte[] bytes, @Nullable YtMutation merged) {
    this.merged = merged;
    this.place = place;
    this.bytes = bytes;
  }

  /** Returns this line with the effect that it has together with the others of its key. */
  Line standingFor(YtMutation effect) {
    return new Line(place, bytes, effect);
  }

  /** Returns null if the line stands for itself alone. */
  @Nullable YtMutation merged() {
    return merged;
  }

  Place place() {
    return place;
  }

  byte[] bytes() {
    return bytes;
  }

  @Override
  public String toString() {
    return "line " + place;
  }

  private static final class LineCoder extends AtomicCoder<Line> {
    private static final long serialVersionUID = 1L;
    private static final NullableCoder<YtMutation> MERGED =
        NullableCoder.of(SerializableCoder.of(YtMutation.class));

    @Override
    public void encode(Line line, OutputStream out) throws IOException {
      StringUtf8Coder.of().encode(line.place.file(), out);
      VarLongCoder.of().encode(line.place.number(), out);
      VarLongCoder.of().encode(line.place.order(), out);
      ByteArrayCoder.of().encode(line.bytes, out);
      MERGED.encode(line.merged, out);
    }

    @Override
    public Line decode(InputStream in) throws IOException {
      return new Line(
          new Place(
              StringUtf8Coder.of().decode(in),
              VarLongCoder.of().decode(in),
              VarLongCoder.of().decode(in)),
          ByteArrayCoder.of().decode(in),
          MERGED.decode(in));
    }

    @Override
    public String toString() {
      return "LineCoder";
    }
  }
}
