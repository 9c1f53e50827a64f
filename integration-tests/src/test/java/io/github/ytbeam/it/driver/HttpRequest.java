package io.github.ytbeam.it.driver;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;

import com.google.common.collect.Maps;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.protocol.yson.YsonText;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A command as our HTTP client sent it.
 *
 * @param parameters the text of the header that holds them
 * @param formats the texts of the format headers, under the names of the driver's parameters
 * @param body a string
 */
record HttpRequest(String command, String parameters, Map<String, String> formats, Yson body) {
  private static final String PREFIX = "/api/v4/";

  static HttpRequest read(InputStream in) throws IOException {
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
      head.append((char) in.read());
    }
    List<String> lines = head.toString().strip().lines().toList();
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    lines.stream()
        .skip(1)
        .map(line -> line.split(": ", 2))
        .forEach(pair -> headers.put(pair[0], pair[1]));
    // A proxy would do more to such a request before its driver sees it.
    assertFalse(
        headers.containsKey("Content-Encoding") || headers.containsKey("Transfer-Encoding"));
    assertEquals("<format=text>yson", headers.get("X-YT-Header-Format"));
    Map<String, String> formats = new TreeMap<>();
    formats.put("output_format", headers.get("X-YT-Output-Format"));
    formats.compute("input_format", (name, absent) -> headers.get("X-YT-Input-Format"));
    return new HttpRequest(
        lines.get(0).split(" ", -1)[1].substring(PREFIX.length()),
        headers.get("X-YT-Parameters"),
        formats,
        Yson.of(in.readNBytes(Integer.parseInt(headers.getOrDefault("Content-Length", "0")))));
  }

  /**
   * Returns the names of the parameters, and those of the input format's attributes behind an @.
   */
  List<String> settings() {
    Yson format = YsonParser.parse(formats.getOrDefault("input_format", "yson"));
    return Stream.concat(
            YsonParser.parse(parameters).asMap().keySet().stream(),
            format.attributes().keySet().stream().map(name -> "@" + name))
        .toList();
  }

  /** Leaves out one of the {@link #settings}. */
  HttpRequest without(String setting) {
    if (!setting.startsWith("@")) {
      Map<String, Yson> rest =
          Maps.filterKeys(YsonParser.parse(parameters).asMap(), name -> !name.equals(setting));
      return new HttpRequest(command, YsonText.write(Yson.of(rest)), formats, body);
    }
    Yson format = YsonParser.parse(formats.get("input_format"));
    Map<String, Yson> rest =
        Maps.filterKeys(format.attributes(), name -> !setting.equals("@" + name));
    Map<String, String> changed = new TreeMap<>(formats);
    changed.put("input_format", YsonText.write(format.withoutAttributes().withAttributes(rest)));
    return new HttpRequest(command, parameters, changed, body);
  }

  /** Puts another transaction in place of the one that the request names, if it names one. */
  HttpRequest inTransaction(String id) {
    Yson recorded = YsonParser.parse(parameters).asMap().get("transaction_id");
    return recorded == null
        ? this
        : new HttpRequest(command, parameters.replace(recorded.asString(), id), formats, body);
  }
}
