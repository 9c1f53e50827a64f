package io.github.ytbeam.cli.load;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.io.fs.EmptyMatchTreatment;

/** Finds the files that {@code --input} names. */
final class InputFiles {
  private static final CharMatcher WILDCARD = CharMatcher.anyOf("*?");

  private static final Pattern SUFFIX_OF_A_COPY = Pattern.compile("(~|\\.(bak|orig|gz|bz2))$");

  private InputFiles() {}

  /** Returns a file itself, or the files of a folder or a glob in the order of their names. */
  static List<Path> match(Path input) throws IOException {
    if (Files.isRegularFile(input)) {
      return List.of(input);
    }
    List<Path> found;
    if (Files.isDirectory(input)) {
      try (Stream<Path> children = Files.list(input)) {
        found = children.filter(child -> !isHidden(child.getFileName())).sorted().toList();
      }
    } else if (Files.exists(input)) {
      found = List.of(input);
    } else if (WILDCARD.matchesAnyOf(input.toString())) {
      found =
          FileSystems.match(input.toString(), EmptyMatchTreatment.ALLOW).metadata().stream()
              .map(match -> Path.of(match.resourceId().toString()))
              .filter(file -> !isHiddenBelow(input, file))
              .sorted()
              .toList();
    } else {
      throw new NoSuchFileException(input.toString());
    }
    checkArgument(!found.isEmpty(), "No such file, and none inside or matching: %s", input);
    Set<String> names = found.stream().map(Path::toString).collect(toImmutableSet());
    Set<Path> distinct = new HashSet<>();
    for (Path file : found) {
      checkArgument(
          Files.isRegularFile(file),
          "The input must be regular files, and %s is a folder, a pipe or a device; a glob such as"
              + " FOLDER/**.jsonl reaches into folders",
          file);
      checkArgument(
          distinct.add(file.toRealPath()),
          "%s is a link to another file of the input, whose lines would count twice",
          file);
      Matcher suffix = SUFFIX_OF_A_COPY.matcher(file.toString());
      checkArgument(
          !suffix.find() || !names.contains(suffix.replaceFirst("")),
          "%s looks like a copy of another file of the input, whose lines would count twice; remove"
              + " one, or give a glob",
          file);
    }
    return found;
  }

  /** Looks at the steps of a path that a glob's wildcards have matched. */
  private static boolean isHiddenBelow(Path glob, Path file) {
    long fixedSteps =
        Streams.stream(glob.toAbsolutePath().normalize())
            .takeWhile(step -> WILDCARD.matchesNoneOf(step.toString()))
            .count();
    return Streams.stream(file.toAbsolutePath().normalize())
        .skip(fixedSteps)
        .anyMatch(InputFiles::isHidden);
  }

  /** Editors, Beam, Hadoop and Spark leave such files and folders beside the data. */
  private static boolean isHidden(Path step) {
    String name = step.toString();
    return name.startsWith(".") || name.equals("_SUCCESS") || name.equals("_temporary");
  }
}
