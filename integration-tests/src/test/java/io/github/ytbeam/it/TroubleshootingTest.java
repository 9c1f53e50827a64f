package io.github.ytbeam.it;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.not;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.Test;

/** The messages by which the troubleshooting page is indexed are still those of the source. */
public class TroubleshootingTest {
  // An entry is a list item that begins with its quotes.
  private static final Pattern ENTRY = Pattern.compile("(?m)^- ((?:`[^`]+`(?:, )?)+)");
  private static final Pattern QUOTE = Pattern.compile("`([^`]+)`");
  private static final Pattern COMMENT = Pattern.compile("(?m)^\\s*(?:/\\*|\\*|//).*");
  private static final Pattern CONCATENATION = Pattern.compile("\"\\s*\\+\\s*\"");

  @Test
  public void quotedMessagesOccurInTheSource() throws IOException {
    String page = Files.readString(Path.of("../docs/troubleshooting.md"));
    List<String> quotes = matches(ENTRY, page).flatMap(entry -> matches(QUOTE, entry)).toList();
    String code = codeOf("client") + codeOf("io");

    assertThat(quotes, not(empty()));
    assertThat(quotes.stream().filter(quote -> !code.contains(quote)).toList(), empty());
  }

  /** Returns a module's code without comments, and with split string literals joined. */
  private static String codeOf(String module) throws IOException {
    StringBuilder code = new StringBuilder();
    try (Stream<Path> files = Files.walk(Path.of("../sdks/java", module, "src/main/java"))) {
      for (Path file : files.filter(path -> path.toString().endsWith(".java")).toList()) {
        code.append(COMMENT.matcher(Files.readString(file)).replaceAll(""));
      }
    }
    return CONCATENATION.matcher(code).replaceAll("");
  }

  private static Stream<String> matches(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(match -> match.group(1));
  }
}
