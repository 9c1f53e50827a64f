package io.github.ytbeam.cli;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A command's {@code --name=value} arguments. It takes its own, and the rest can go to Beam. */
public final class Flags {
  private final Map<String, String> argumentsByName = new LinkedHashMap<>();

  Flags(List<String> arguments) {
    for (String argument : arguments) {
      checkArgument(
          argument.startsWith("--"),
          "Unexpected argument \"%s\"; options are written --name=value",
          argument);
      String name = nameOf(argument);
      checkArgument(argumentsByName.put(name, argument) == null, "--%s is given twice", name);
    }
  }

  static String nameOf(String argument) {
    return argument.substring(2).split("=", 2)[0];
  }

  static IllegalArgumentException unknown(String name) {
    return new IllegalArgumentException("Unknown option --" + name + "; see --help");
  }

  static IllegalArgumentException missing(String flag) {
    return new IllegalArgumentException(flag + " is needed; see --help");
  }

  Optional<String> text(String name) {
    String argument = argumentsByName.remove(name);
    if (argument == null) {
      return Optional.empty();
    }
    String prefix = "--" + name + "=";
    checkArgument(argument.length() > prefix.length(), "--%s needs a value after a = sign", name);
    return Optional.of(argument.substring(prefix.length()));
  }

  /** Takes names that are separated by commas. There may be none after the = sign. */
  Optional<String[]> names(String name) {
    if (argumentsByName.remove(name, "--" + name + "=")) {
      return Optional.of(new String[0]);
    }
    return text(name)
        .map(
            list ->
                Splitter.on(',')
                    .trimResults()
                    .omitEmptyStrings()
                    .splitToStream(list)
                    .toArray(String[]::new));
  }

  /** Takes an option that has no value. */
  public boolean isSet(String name) {
    String argument = argumentsByName.remove(name);
    checkArgument(argument == null || argument.equals("--" + name), "--%s takes no value", name);
    return argument != null;
  }

  public Optional<Path> path(String name) {
    // A shell does not expand the tilde in --name=~/file.
    return text(name)
        .map(
            path ->
                path.startsWith("~/")
                    ? Path.of(System.getProperty("user.home"), path.substring(2))
                    : Path.of(path));
  }

  public Optional<Integer> integer(String name, int least) {
    return text(name)
        .map(
            text -> {
              Integer number = Ints.tryParse(text);
              checkArgument(
                  number != null && number >= least,
                  "--%s must be a whole number of at least %s, but is %s",
                  name,
                  least,
                  text);
              return number;
            });
  }

  <E extends Enum<E>> Optional<E> choice(String name, Class<E> type) {
    return text(name).map(text -> constantOf(name, text, type));
  }

  static <E extends Enum<E>> E constantOf(String name, String text, Class<E> type) {
    List<E> choices = Arrays.asList(type.getEnumConstants());
    return choices.stream()
        .filter(choice -> choice.name().equalsIgnoreCase(text.replace('-', '_')))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "--%s must be one of %s, but is %s".formatted(name, choices, text)));
  }

  /** Returns the arguments that have not been taken. */
  String[] rest() {
    return argumentsByName.values().toArray(String[]::new);
  }

  public void refuseRest() {
    if (!argumentsByName.isEmpty()) {
      throw unknown(argumentsByName.keySet().iterator().next());
    }
  }
}
