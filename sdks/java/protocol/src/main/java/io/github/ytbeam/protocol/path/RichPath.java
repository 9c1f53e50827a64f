package io.github.ytbeam.protocol.path;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonException;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.protocol.yson.YsonText;
import java.io.Serializable;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The address of a whole table: a Cypress path, and the cluster that it is on if one is named.
 *
 * @param path the path as the server reads it, with its backslash escapes
 */
public record RichPath(@Nullable String cluster, String path) implements Serializable {
  private static final Pattern CLUSTER_NAME = Pattern.compile("[A-Za-z0-9_-]+");
  private static final Pattern CLUSTER_PREFIX = Pattern.compile("(" + CLUSTER_NAME + "):(?=//|#)");
  private static final Pattern ROOT =
      Pattern.compile("/(?=/)|#\\p{XDigit}+(-\\p{XDigit}+){3}(?=/|$)");
  private static final Pattern ESCAPE = Pattern.compile("\\\\([\\\\/@&*\\[{]|x\\p{XDigit}{2})");

  /**
   * Reads {@code //path}, {@code <cluster=name>//path} or {@code name://path}.
   *
   * @throws IllegalArgumentException if the text is not the address of a whole table
   */
  public static RichPath parse(String text) {
    try {
      return read(text.strip());
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "Invalid table path \"" + text + "\": " + e.getMessage(), e);
    }
  }

  private static RichPath read(String text) {
    if (!UTF_8.newEncoder().canEncode(text)) {
      throw new IllegalArgumentException("it has half of a surrogate pair");
    }
    byte[] bytes = text.getBytes(UTF_8);
    YsonParser parser = new YsonParser(bytes);
    String cluster = null;
    for (Map.Entry<String, Yson> attribute : parser.readAttributes().entrySet()) {
      if (!attribute.getKey().equals("cluster")) {
        throw new YsonException(
            "the only attribute allowed is \"cluster\", not \"" + attribute.getKey() + "\"");
      }
      cluster = attribute.getValue().asString();
    }
    int start = parser.position();
    String path = new String(bytes, start, bytes.length - start, UTF_8).strip();
    Matcher prefix = CLUSTER_PREFIX.matcher(path);
    if (prefix.lookingAt()) {
      cluster = prefix.group(1);
      path = path.substring(prefix.end());
    }
    checkNamesOneNode(path);
    return new RichPath(cluster, path);
  }

  private static void checkNamesOneNode(String path) {
    Matcher root = ROOT.matcher(path);
    if (!root.lookingAt()) {
      throw new IllegalArgumentException(
          "expected //path, <cluster=name>//path or name://path, as in //home/shop/orders");
    }
    String names = ESCAPE.matcher(path.substring(root.end())).replaceAll("_");
    if (names.endsWith("/") || names.contains("//")) {
      throw new IllegalArgumentException("it has an empty name after a slash");
    }
    for (int i = 0; i < names.length(); i++) {
      char c = names.charAt(i);
      if ("\\@&*[{".indexOf(c) >= 0) {
        throw new IllegalArgumentException(
            "'" + c + "' is special in a path; if it is part of a name, put a backslash before it");
      }
      if (Character.isISOControl(c)) {
        throw new IllegalArgumentException("it has a control character");
      }
    }
  }

  /** Returns a path without its last step. */
  public static String parentOf(String path) {
    return path.replaceFirst("/(?:[^/\\\\]|\\\\.)+$", "");
  }

  /** Returns a node's name or a map's key as one step of a path. */
  public static String escape(String name) {
    return name.replaceAll("[\\\\/@&*\\[{]", "\\\\$0");
  }

  @Override
  public String toString() {
    if (cluster == null) {
      return path;
    }
    return CLUSTER_NAME.matcher(cluster).matches()
        ? cluster + ":" + path
        : "<cluster=" + YsonText.write(Yson.of(cluster)) + ">" + path;
  }
}
