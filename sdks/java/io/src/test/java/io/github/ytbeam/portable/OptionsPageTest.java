package io.github.ytbeam.portable;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import com.google.common.base.CaseFormat;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.changes.YtDebeziumWrite;
import io.github.ytbeam.queue.YtQueueRead;
import io.github.ytbeam.queue.YtQueueWrite;
import io.github.ytbeam.sorted.YtSortedLookup;
import io.github.ytbeam.sorted.YtSortedRead;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.statictable.YtStaticRead;
import io.github.ytbeam.statictable.YtStaticWrite;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;
import org.junit.Test;

/** Keeps docs/options.md true to the providers. With {@code -Dyt.rewrite} it writes the tables. */
public class OptionsPageTest {
  private static final Path PAGE = Path.of("../../../docs/options.md");
  private static final Path LISTING = Path.of("../expansion-service/src/main/yaml/providers.yaml");
  private static final String MARKER =
      "<!-- OptionsPageTest writes the rest under -Dyt.rewrite. -->\n";

  private record Transform(Provider<?> provider, Class<?> java) {}

  private static final List<Transform> TRANSFORMS =
      List.of(
          new Transform(new SortedWriteProvider(), YtSortedTableIO.Write.class),
          new Transform(new SortedReadProvider(), YtSortedRead.class),
          new Transform(new SortedLookupProvider(), YtSortedLookup.class),
          new Transform(new QueueWriteProvider(), YtQueueWrite.class),
          new Transform(new QueueReadProvider(), YtQueueRead.class),
          new Transform(new StaticWriteProvider(), YtStaticWrite.class),
          new Transform(new StaticReadProvider(), YtStaticRead.class),
          new Transform(new DebeziumWriteProvider(), YtDebeziumWrite.class));

  @Test
  public void theTablesAreThoseOfTheProviders() throws IOException {
    String page = opening() + MARKER + tables();
    if (System.getProperty("yt.rewrite") != null) {
      Files.writeString(PAGE, page);
    }

    assertEquals(
        "docs/options.md is stale: run this test with -Dyt.rewrite", page, Files.readString(PAGE));
  }

  @Test
  public void everyTransformOfTheListingIsOnThePage() throws IOException {
    assertEquals(
        Pattern.compile("beam:schematransform:\\S+")
            .matcher(Files.readString(LISTING))
            .results()
            .map(urn -> urn.group())
            .collect(toSet()),
        TRANSFORMS.stream().map(transform -> transform.provider().identifier()).collect(toSet()));
  }

  @Test
  public void theOpeningNamesEachOptionWhoseJavaMethodBreaksTheRule() throws IOException {
    String opening = opening();
    List<String> unexplained = new ArrayList<>();
    for (Transform transform : TRANSFORMS) {
      Set<String> methods =
          Stream.of(transform.java(), YtConnection.class)
              .flatMap(type -> Stream.of(type.getMethods()))
              .map(Method::getName)
              .collect(toSet());
      for (String option : transform.provider().configurationSchema().getFieldNames()) {
        String method = CaseFormat.LOWER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, "with_" + option);
        if (!methods.contains(method) && !opening.contains("`" + option + "`")) {
          unexplained.add(option);
        }
      }
    }

    assertEquals(List.of(), unexplained);
  }

  private static String opening() throws IOException {
    String page = Files.readString(PAGE);
    return page.substring(0, page.indexOf(MARKER));
  }

  /** Lists each option once: under its transform, or under all the transforms that share it. */
  private static String tables() throws IOException {
    List<String> names = new ArrayList<>();
    SetMultimap<List<OptionLine>, String> takers = LinkedHashMultimap.create();
    for (Transform transform : TRANSFORMS) {
      String name = yamlName(transform.provider());
      names.add(name);
      options(transform.provider()).forEach(option -> takers.put(option, name));
    }
    SetMultimap<Set<String>, OptionLine> sections = LinkedHashMultimap.create();
    for (List<OptionLine> option : takers.keySet()) {
      if (isRequired(option.get(0))) {
        // A reader looks for these with the transform, even if another has them too.
        takers.get(option).forEach(name -> sections.putAll(Set.of(name), option));
      } else {
        sections.putAll(takers.get(option), option);
      }
    }

    StringBuilder page = new StringBuilder();
    for (String name : names) {
      page.append(section("## " + name, sections.removeAll(Set.of(name))));
    }
    page.append("\n## Shared options\n");
    sections.keySet().stream()
        .sorted(Comparator.comparingInt(Set::size))
        .forEach(
            sharing -> {
              String title =
                  sharing.size() == names.size() ? "All transforms" : String.join(", ", sharing);
              page.append(section("### " + title, sections.get(sharing)));
            });
    return page.toString();
  }

  private static String section(String heading, Set<OptionLine> lines) {
    return lines.stream()
        .sorted(
            Comparator.comparing(
                    (OptionLine line) -> !isRequired(line) || line.name().contains("."))
                .thenComparing(OptionLine::name))
        .map(OptionLine::markdown)
        .collect(joining("", "\n" + heading + "\n\n" + OptionLine.HEADER, ""));
  }

  private static boolean isRequired(OptionLine line) {
    return line.byDefault().equals(OptionLine.REQUIRED);
  }

  /** Returns each option's line, followed by those of its members if it is a group. */
  private static List<List<OptionLine>> options(Provider<?> provider) {
    String required = required(provider);
    List<List<OptionLine>> options = new ArrayList<>();
    for (Schema.Field field : provider.configurationSchema().getFields()) {
      List<OptionLine> lines = new ArrayList<>();
      lines.add(OptionLine.of("", field, field.getName().equals(required)));
      Schema members = field.getType().getRowSchema();
      if (members != null) {
        members
            .getFields()
            .forEach(member -> lines.add(OptionLine.of(field.getName() + ".", member, false)));
      }
      options.add(lines);
    }
    return options;
  }

  /** Returns the option that a provider asks for when it is given none, or the first of two. */
  private static String required(Provider<?> provider) {
    Schema row = Schema.builder().addInt64Field("id").build();
    PCollectionRowTuple input =
        PCollectionRowTuple.of("input", Pipeline.create().apply(Create.empty(row)));
    Row nothing = Row.nullRow(provider.configurationSchema());
    String message =
        assertThrows(IllegalArgumentException.class, () -> provider.expand(nothing, input))
            .getMessage();
    return firstGroup("Give (?:the option|either) (\\w+)", message);
  }

  private static String yamlName(Provider<?> provider) throws IOException {
    return firstGroup("(\\w+): " + Pattern.quote(provider.identifier()), Files.readString(LISTING));
  }

  private static String firstGroup(String pattern, String text) {
    Matcher found = Pattern.compile(pattern).matcher(text);
    assertTrue(pattern + " is not in " + text, found.find());
    return found.group(1);
  }
}
