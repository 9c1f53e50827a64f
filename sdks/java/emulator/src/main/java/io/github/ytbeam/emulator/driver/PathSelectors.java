package io.github.ytbeam.emulator.driver;

import static io.github.ytbeam.emulator.error.Refusal.check;

import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the columns and ranges at the end of a path, as in {@code //t{a,b}[#1:#2,(x,1):]}. */
final class PathSelectors {
  private static final Pattern SUFFIX =
      Pattern.compile(
          "((?:[^\\\\\\[{]++|\\\\.)*+)(?:\\{(.*?)})?\\s*(?:\\[(.*)])?\\s*", Pattern.DOTALL);

  private PathSelectors() {}

  /** Puts the selectors among the attributes, and returns the path without them. */
  static String extract(String text, Map<String, Yson> attributes) {
    Matcher parts = SUFFIX.matcher(text);
    check(parts.matches(), "Unexpected token in YPath %s", text);
    if (parts.group(2) != null) {
      attributes.put("columns", values(parts.group(2)));
    }
    if (parts.group(3) != null) {
      attributes.put(
          "ranges",
          Yson.of(split(parts.group(3), ',').stream().map(PathSelectors::range).toList()));
    }
    return parts.group(1);
  }

  private static Yson range(String text) {
    List<String> limits = split(text, ':');
    check(limits.size() <= 2, "Unexpected token in the range %s", text);
    List<String> names =
        limits.size() == 1 ? List.of("exact") : List.of("lower_limit", "upper_limit");
    Map<String, Yson> range = new LinkedHashMap<>();
    for (int i = 0; i < limits.size(); i++) {
      if (!limits.get(i).isEmpty()) {
        range.put(names.get(i), limit(limits.get(i)));
      }
    }
    return Yson.of(range);
  }

  private static Yson limit(String text) {
    if (text.startsWith("#")) {
      return Yson.of(Map.of("row_index", YsonParser.parse(text.substring(1))));
    }
    boolean tuple = text.startsWith("(") && text.endsWith(")");
    return Yson.of(Map.of("key", values(tuple ? text.substring(1, text.length() - 1) : text)));
  }

  private static Yson values(String text) {
    return Yson.of(
        split(text, ',').stream().filter(item -> !item.isEmpty()).map(YsonParser::parse).toList());
  }

  /** Splits at the separators that stand outside quotes and parentheses. */
  private static List<String> split(String text, char separator) {
    List<String> items = new ArrayList<>();
    int start = 0;
    boolean quoted = false;
    boolean nested = false;
    boolean escaped = false;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (quoted) {
        quoted = escaped || c != '"';
        escaped = !escaped && c == '\\';
      } else if (c == '"') {
        quoted = true;
      } else if (c == '(' || c == ')') {
        nested = c == '(';
      } else if (c == separator && !nested) {
        items.add(text.substring(start, i).strip());
        start = i + 1;
      }
    }
    items.add(text.substring(start).strip());
    return items;
  }
}
