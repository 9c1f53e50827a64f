package io.github.ytbeam.it.harness;

import static org.junit.Assert.assertTrue;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Does what a message tells its reader to do. */
public final class Remedy {
  private static final Pattern REMOVE = Pattern.compile("yt remove '([^']+)'");

  private Remedy() {}

  /** Runs the message's first {@code yt remove}. */
  public static void remove(TestCluster cluster, String message) {
    Matcher command = REMOVE.matcher(message);
    assertTrue(message, command.find());
    cluster.execute("remove", "{path=\"" + command.group(1) + "\"}");
  }
}
