package io.github.ytbeam.emulator.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.ytbeam.emulator.store.NodePath;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A path parameter taken apart. Attributes may stand on the YSON string or at the start of its
 * text, where they win, and {@code name://path} stands for the attribute {@code cluster}. Selectors
 * at its end become {@code columns} and {@code ranges}.
 */
record RichPathText(Parameters attributes, NodePath path) {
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
    NodePath path = NodePath.parse(PathSelectors.extract(text, attributes));
    return new RichPathText(new Parameters(attributes), path);
  }
}
