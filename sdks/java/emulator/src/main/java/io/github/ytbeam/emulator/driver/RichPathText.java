package io.github.ytbeam.emulator.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A path parameter taken apart. Attributes may stand on the YSON string or at the start of its
 * text, where they win, and {@code name://path} stands for the attribute {@code cluster}.
 */
record RichPathText(Parameters attributes, String text) {
  private static final Pattern CLUSTER_PREFIX = Pattern.compile("([\\w-]+):(?=/|#)");

  static RichPathText parse(Yson parameter) {
    byte[] bytes = parameter.asBytes();
    YsonParser prefix = new YsonParser(bytes);
    Map<String, Yson> attributes = new LinkedHashMap<>(parameter.attributes());
    attributes.putAll(prefix.readAttributes());
    String text =
        new String(bytes, prefix.position(), bytes.length - prefix.position(), UTF_8)
            .stripLeading();
    Matcher cluster = CLUSTER_PREFIX.matcher(text);
    if (cluster.lookingAt()) {
      attributes.put("cluster", Yson.of(cluster.group(1)));
      text = text.substring(cluster.end());
    }
    return new RichPathText(new Parameters(attributes), text);
  }
}
