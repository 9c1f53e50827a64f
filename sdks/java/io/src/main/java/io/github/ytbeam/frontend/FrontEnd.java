package io.github.ytbeam.frontend;

import static java.util.Objects.requireNonNullElse;

import java.util.function.Supplier;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;

/**
 * The language in which the user wrote a step. Error messages name options as that language spells
 * them. Many layers make such messages, so the front end is kept in a thread-local while a step is
 * expanded or checked, instead of being passed to every layer. A worker's threads are the runner's,
 * so there it is kept for the whole JVM.
 */
@Internal
public enum FrontEnd {
  JAVA,
  /** YAML, Python and SQL, which share the options of the schema transforms. */
  PORTABLE;

  private static final ThreadLocal<@Nullable FrontEnd> CURRENT = new ThreadLocal<>();
  private static volatile @Nullable FrontEnd ofWorkers;

  public static FrontEnd current() {
    return requireNonNullElse(CURRENT.get(), requireNonNullElse(ofWorkers, JAVA));
  }

  /** Returns false on a worker that has not been told whose steps it runs. */
  static boolean isKnown() {
    return CURRENT.get() != null || ofWorkers != null;
  }

  public static String phrase(String java, String portable) {
    return current() == JAVA ? java : portable;
  }

  /**
   * Makes the workers in this JVM name options as YAML, Python and SQL do. That includes any Java
   * steps that they run, whose authors find those names in the reference of options.
   */
  public static void makeWorkersPortable() {
    ofWorkers = PORTABLE;
  }

  /**
   * Like {@link #makeWorkersPortable}, for a launcher, in whose JVM a local runner has its workers.
   * The calling thread goes on speaking Java, since it may have Java steps still to build.
   */
  public static void makeLocalWorkersPortable() {
    CURRENT.set(requireNonNullElse(CURRENT.get(), JAVA));
    makeWorkersPortable();
  }

  /** Runs some work with this as the current front end, so that its messages use these names. */
  public <T> T speaking(Supplier<T> work) {
    FrontEnd before = CURRENT.get();
    CURRENT.set(this);
    try {
      return work.get();
    } finally {
      CURRENT.set(before);
    }
  }
}
