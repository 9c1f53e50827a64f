package io.github.ytbeam.cli.wording;

import com.google.common.base.CaseFormat;
import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.cli.connection.ConnectionOption;
import io.github.ytbeam.frontend.FrontEnd;
import io.github.ytbeam.frontend.OptionName;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Rewrites a message for one command: a Java method becomes its flag, or the remedy that needs it
 * goes.
 */
public enum Wording {
  LOAD(
      ImmutableMap.<OptionName, String>builder()
          .put(OptionName.AGGREGATE_COLUMNS, "--aggregateColumns")
          .put(OptionName.COLUMN_FILTER, "--columns")
          .put(OptionName.CREATE_IF_NEEDED, "--schema")
          .put(OptionName.DELETE_IF, "--deleteFlag")
          .put(OptionName.EXACTLY_ONCE, "--guarantee=EXACTLY_ONCE")
          .put(OptionName.LEDGER_TABLE, "--ledgerTable")
          .put(OptionName.RUN_ID, "--runId")
          .put(OptionName.TABLE_SCHEMA, "--schema")
          .put(OptionName.TIES, "--ties")
          .put(OptionName.VERSION_COLUMN, "--versionColumn")
          .put(OptionName.WRITE_MODE, "--writeMode")
          .buildOrThrow()),
  MIRROR(
      ImmutableMap.of(
          OptionName.GENERATION, "--generation",
          OptionName.HASH_TABLETS, "--hashTablets",
          OptionName.PARTITIONED_TOPICS, "--partitionedTopics",
          OptionName.TRUSTED_COLUMN_TYPES, "--trustedColumnTypes")),
  /** A command with no flags for a sink. */
  PLAIN(ImmutableMap.of());

  private static final String NOT_A_BREAK = "(?:(?!; |\\. |, or |, use ).)";
  private static final String METHOD =
      "\\b(?:YtTableSpec\\.\\w+|(?:with|without|as|allowing)[A-Z]\\w*)\\([^()\\n]*\\)";

  /** A method, with the portable option that a message may add to it. */
  private static final String MENTION =
      "(" + METHOD + ")(?: \\([\\w: ]+ outside Java\\)| or [a-z]+_[a-z_]+)?";

  private static final Pattern ANY_MENTION = Pattern.compile(MENTION);
  private static final Pattern LAST_OF_A_LIST =
      Pattern.compile("(?<!,) (?:and|or) " + MENTION + "(?=[,.;]|$)", Pattern.MULTILINE);

  /** A clause that begins as remedies do. Any other clause may be the cause, and stays. */
  private static final Pattern REMEDY =
      Pattern.compile(
          "(?:; |, or |, use |\\. (?=Give |If |Set |To |Use ))"
              + NOT_A_BREAK
              + "*?"
              + MENTION
              + NOT_A_BREAK
              + "*");

  private final ImmutableMap<String, String> flagsByMethod;

  Wording(Map<OptionName, String> flags) {
    ImmutableMap.Builder<String, String> all = ImmutableMap.builder();
    flags.forEach((option, flag) -> all.put(option.in(FrontEnd.JAVA), flag));
    for (ConnectionOption option : ConnectionOption.values()) {
      all.put(option.method() + "()", "--" + option.flag());
    }
    flagsByMethod = all.buildOrThrow();
  }

  public static Wording ofCommand(String name) {
    return switch (name) {
      case "load" -> LOAD;
      case "mirror" -> MIRROR;
      default -> PLAIN;
    };
  }

  public String reword(String message) {
    String flagged =
        ANY_MENTION
            .matcher(message)
            .replaceAll(
                found ->
                    Matcher.quoteReplacement(
                        flagsByMethod.getOrDefault(found.group(1), found.group())));
    String shortened =
        REMEDY.matcher(LAST_OF_A_LIST.matcher(flagged).replaceAll("")).replaceAll("");
    return ANY_MENTION.matcher(shortened).replaceAll(found -> inPlainWords(found.group(1)));
  }

  /** Turns {@code withVersionColumn()} into "the version column". */
  private static String inPlainWords(String method) {
    String name =
        method.replaceAll("^YtTableSpec\\.|^with|\\(.*", "").replaceFirst("^out", "Skipped");
    return "the " + CaseFormat.UPPER_CAMEL.to(CaseFormat.LOWER_UNDERSCORE, name).replace('_', ' ');
  }
}
