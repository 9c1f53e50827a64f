package io.github.ytbeam.it;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.not;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** The manual's Java compiles, and its links lead somewhere. */
public class DocsTest {
  private static final Pattern SNIPPET = Pattern.compile("(?ms)^```java\n(.*?)^```");
  private static final Pattern LOCAL_LINK = Pattern.compile("]\\((?!https?:)([^)]+)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)$");
  private static final String CLASS =
      """
      import io.github.ytbeam.*;
      import io.github.ytbeam.changes.*;
      import io.github.ytbeam.emulator.*;
      import io.github.ytbeam.queue.*;
      import io.github.ytbeam.random.*;
      import io.github.ytbeam.sorted.*;
      import io.github.ytbeam.sorted.model.*;
      import io.github.ytbeam.statictable.*;
      import java.math.*;
      import java.nio.file.Path;
      import java.util.*;
      import org.apache.beam.sdk.*;
      import org.apache.beam.sdk.metrics.*;
      import org.apache.beam.sdk.options.*;
      import org.apache.beam.sdk.schemas.*;
      import org.apache.beam.sdk.schemas.annotations.*;
      import org.apache.beam.sdk.schemas.logicaltypes.*;
      import org.apache.beam.sdk.transforms.*;
      import org.apache.beam.sdk.transforms.errorhandling.*;
      import org.apache.beam.sdk.transforms.windowing.*;
      import org.apache.beam.sdk.values.*;
      import org.joda.time.Duration;

      class %s {
        Pipeline pipeline;
        YtEmulator emulator;
        YtConnection yt;
        PCollection<Row> rows;
        PTransform<PCollection<BadRecord>, PDone> storeBadRows;

        static String fetchSecret(String name) {
          return name;
        }

        void snippet() throws Exception {
      %s
        }
      }
      """;

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void snippetsCompile() throws IOException {
    List<String> arguments = new ArrayList<>();
    for (Path page : pages()) {
      for (String snippet : matches(SNIPPET, page)) {
        String name = page.getFileName().toString().replaceAll("\\W", "_") + arguments.size();
        Path source = folder.newFile(name + ".java").toPath();
        arguments.add(Files.writeString(source, CLASS.formatted(name, snippet)).toString());
      }
    }
    assertThat(arguments, not(empty()));
    arguments.addAll(List.of("-proc:none", "-encoding", "UTF-8"));
    arguments.addAll(List.of("-cp", System.getProperty("java.class.path")));

    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, errors, errors, arguments.toArray(String[]::new));

    assertEquals(errors.toString(StandardCharsets.UTF_8), 0, status);
  }

  @Test
  public void linksLeadToFilesAndHeadings() throws IOException {
    for (Path page : pages()) {
      for (String target : matches(LOCAL_LINK, page)) {
        String[] parts = target.split("#", 2);
        Path file = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
        assertTrue(
            page + " links to " + target,
            Files.exists(file) && (parts.length == 1 || anchorsOf(file).contains(parts[1])));
      }
    }
  }

  private static List<String> anchorsOf(Path page) throws IOException {
    return matches(HEADING, page).stream()
        .map(
            heading ->
                heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  private static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.list(Path.of("../docs"))) {
      return Stream.concat(
              Stream.of("README.md", "CHANGELOG.md", "CONTRIBUTING.md").map(Path.of("..")::resolve),
              docs)
          .toList();
    }
  }

  private static List<String> matches(Pattern pattern, Path page) throws IOException {
    return pattern.matcher(Files.readString(page)).results().map(match -> match.group(1)).toList();
  }
}
