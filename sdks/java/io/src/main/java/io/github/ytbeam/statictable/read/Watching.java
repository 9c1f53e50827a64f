package io.github.ytbeam.statictable.read;

import java.io.Serializable;
import java.util.regex.Pattern;
import org.joda.time.Duration;

/**
 * How a directory is watched.
 *
 * @param names what the whole name of a table must match
 */
public record Watching(Duration period, Pattern names, boolean skipsChangedTables)
    implements Serializable {
  public static final Watching DEFAULTS =
      new Watching(Duration.standardSeconds(30), Pattern.compile(".*", Pattern.DOTALL), false);
}
