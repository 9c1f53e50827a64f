package io.github.ytbeam.cli.load;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.io.fs.EmptyMatchTreatment;

/** Finds the files that {@code --input} names. */
final class InputFiles {
  private static final CharMatcher WILDCARD = CharMatcher.anyOf("*?");

  private InputFiles() {}

  /** Returns a file itself, or the files of a folder or a glob in the order of their names. */
  static List<Path> match(Path input) throws IOException {
    if (Files.isRegularFile(input)) {
      return List.of(input);
    }
    List<Path> found;
    if (Files.isDirectory(input)) {
      try (Stream<Path> children = Files.list(input)) {
        found = children.filter(child -> !isMarker(child)).sorted().toList();
      }
    } else if (Files.exists(input)) {
      found = List.of(input);
    } else if (WILDCARD.matchesAnyOf(input.toString())) {
      found =
          FileSystems.match(input.toString(), EmptyMatchTreatment.ALLOW).metadata().stream()
              .map(match -> Path.of(match.resourceId().toString()))
              .filter(file -> !isMarker(file))
              .sorted()
              .toList();
    } else {
      throw new NoSuchFileException(input.toString());
    }
    checkArgument(!found.isEmpty(), "No such file, and none inside or matching: %s", input);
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
    }
    return found;
  }

  /** Editors, Hadoop and Spark leave such files beside the data. */
  private static boolean isMarker(Path file) {
    String name = String.valueOf(file.getFileName());
    return name.startsWith(".") || name.equals("_SUCCESS");
  }
}
