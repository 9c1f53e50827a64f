package io.github.ytbeam.portable;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.beam.sdk.schemas.Schema;

/** An option's line in docs/options.md, taken from the description that other SDKs show as help. */
record OptionLine(String name, String type, String byDefault, String meaning) {
  static final String REQUIRED = "required";
  static final String HEADER = "Option | Type | Default | Meaning\n---|---|---|---\n";

  private static final Pattern DEFAULT = Pattern.compile("(?:, by|\\. By) default (.+?)\\.(?= |$)");
  private static final Pattern CHOICES = Pattern.compile(" It is one of \\[(.+)]\\.");
  private static final Pattern DURATION = Pattern.compile(" A duration, such as .*");
  private static final Pattern MARKUP = Pattern.compile(", as the text of a (JSON \\w+)");
  private static final Pattern CODE =
      Pattern.compile(
          "(?<![\\w/.])([a-z]+(_[a-z]+)+|[A-Z]+(_[A-Z]+)+|//path|cluster://path|~/\\.yt/token|\\{name})");
  private static final String NO_DEFAULT = " There is no default.";

  static OptionLine of(String prefix, Schema.Field field, boolean required) {
    String meaning = field.getDescription();
    String type = typeOf(field.getType());
    String byDefault = type.equals("boolean") ? "false" : "";
    if (required || !field.getType().getNullable() || meaning.contains(NO_DEFAULT)) {
      byDefault = REQUIRED;
      meaning = meaning.replace(NO_DEFAULT, "");
    }
    Matcher found = DURATION.matcher(meaning);
    if (found.find()) {
      type = "duration";
      meaning = found.replaceFirst("");
    }
    found = CHOICES.matcher(meaning);
    if (found.find()) {
      type = found.group(1);
      meaning = found.replaceFirst("");
    }
    found = MARKUP.matcher(meaning);
    if (found.find()) {
      type = found.group(1);
      meaning = found.replaceFirst("");
    }
    found = DEFAULT.matcher(meaning);
    if (found.find()) {
      byDefault = found.group(1);
      meaning = found.replaceFirst(".");
    }
    return new OptionLine(prefix + field.getName(), type, byDefault, meaning);
  }

  String markdown() {
    return "`%s` | %s | %s | %s\n".formatted(name, type, withCode(byDefault), withCode(meaning));
  }

  static String withCode(String text) {
    return text.startsWith("__") ? "`" + text + "`" : CODE.matcher(text).replaceAll("`$1`");
  }

  private static String typeOf(Schema.FieldType type) {
    return switch (type.getTypeName()) {
      case STRING -> "text";
      case INT64 -> "integer";
      case BOOLEAN -> "boolean";
      case ARRAY -> "list";
      case MAP -> "map";
      case ROW -> "group";
      default -> throw new IllegalArgumentException("The page has no word for " + type);
    };
  }
}
