package io.github.ytbeam.emulator.driver;

import static io.github.ytbeam.emulator.error.Refusal.check;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.protocol.yson.YsonJson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.protocol.yson.YsonText;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A data format with its attributes, such as {@code <format=text>yson}. */
public final class Format {
  private static final int MAX_DEPTH = 256;
  private static final byte[] SEPARATOR = {';'};

  public static final Format JSON = of(Yson.of("json"));
  public static final Format TEXT_YSON = yson("text");

  private enum Style {
    BINARY,
    TEXT,
    PRETTY
  }

  private enum DecimalMode {
    BINARY,
    TEXT
  }

  private final boolean isJson;
  private final Parameters attributes;
  private final Style style;
  private final YsonJson json;

  private Format(boolean isJson, Parameters attributes) {
    this.isJson = isJson;
    this.attributes = attributes;
    this.style = attributes.choice("format", isJson ? Style.TEXT : Style.BINARY);
    this.json = attributes.flag("encode_utf8", true) ? YsonJson.BYTES_AS_CHARACTERS : YsonJson.TEXT;
  }

  public static Format of(Yson description) {
    String name = description.asString();
    Parameters attributes = new Parameters(description.attributes());
    if (name.equals("json")) {
      attributes.refuseUnimplemented(
          "plain",
          "stringify",
          "annotate_with_types",
          "string_length_limit",
          "support_infinity",
          "stringify_nan_and_infinity");
      attributes.refuseUnless("attributes_mode", "on_demand");
    } else if (name.equals("yson")) {
      Stream.of("time_mode", "uuid_mode").forEach(mode -> attributes.refuseUnless(mode, "binary"));
    } else {
      throw Refusal.notImplemented("the format \"%s\"", name);
    }
    return new Format(name.equals("json"), attributes);
  }

  /** Returns YSON in the style {@code binary}, {@code text} or {@code pretty}. */
  public static Format yson(String style) {
    return of(Yson.of("yson").withAttributes(Map.of("format", Yson.of(style))));
  }

  public boolean isJson() {
    return isJson;
  }

  boolean hasTextDecimals() {
    return ysonAttributes().choice("decimal_mode", DecimalMode.BINARY) == DecimalMode.TEXT;
  }

  public String mediaType() {
    return isJson
        ? "application/json"
        : "application/x-yt-yson-" + attributes.text("format", "binary");
  }

  public Yson readNode(byte[] input) {
    return isJson ? json.parse(input) : new YsonParser(input, MAX_DEPTH).readDocument();
  }

  public byte[] writeNode(Yson node) {
    if (isJson) {
      check(isFinite(node), "Unexpected NaN or infinity encountered during JSON writing");
      return json.write(node).getBytes(US_ASCII);
    }
    return style == Style.BINARY ? YsonBinary.write(node) : YsonText.write(node).getBytes(US_ASCII);
  }

  public byte[] writeRows(List<Yson> rows) {
    byte[] terminator = (isJson ? "\n" : style == Style.BINARY ? ";" : ";\n").getBytes(US_ASCII);
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    for (Yson row : rows) {
      output.writeBytes(writeNode(row));
      output.writeBytes(terminator);
    }
    return output.toByteArray();
  }

  List<Yson> readRows(byte[] input) {
    return isJson ? json.parseSequence(input) : new YsonParser(input, MAX_DEPTH).readFragment();
  }

  /** Like {@link #readRows}, but YSON rows are not all held at once. */
  void forEachRow(byte[] input, Consumer<Yson> taker) {
    if (isJson) {
      readRows(input).forEach(taker);
      return;
    }
    YsonParser parser = new YsonParser(input, MAX_DEPTH);
    while (!parser.atEnd()) {
      taker.accept(parser.readNode());
      check(
          parser.atEnd() || parser.skip(SEPARATOR),
          "Expected \";\" after a row, at byte %d",
          parser.position());
    }
  }

  Parameters attributes() {
    return attributes;
  }

  /** Returns the attributes that only YSON has. JSON ignores them. */
  Parameters ysonAttributes() {
    return isJson ? new Parameters(Map.of()) : attributes;
  }

  private static boolean isFinite(Yson node) {
    Yson value = node.withoutAttributes();
    if (value instanceof Yson.ListNode list) {
      return list.items().stream().allMatch(Format::isFinite);
    }
    if (value instanceof Yson.MapNode map) {
      return map.entries().values().stream().allMatch(Format::isFinite);
    }
    return !(value instanceof Yson.Float64 real) || Double.isFinite(real.value());
  }
}
