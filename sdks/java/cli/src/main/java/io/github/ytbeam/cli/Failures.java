package io.github.ytbeam.cli;

import com.google.common.base.Throwables;
import io.github.ytbeam.cli.check.Report;
import io.github.ytbeam.cli.load.LoadException;
import io.github.ytbeam.cli.wording.Wording;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;

/** Puts the cause of a failure on one line. */
final class Failures {
  private Failures() {}

  static String describe(Throwable failure, Wording wording) {
    Throwable cause = telling(failure);
    // A load's own message is worded already, and may quote a line, which must stay as it is.
    return Report.printable(
        cause instanceof LoadException ? messageOf(cause) : wording.reword(messageOf(cause)));
  }

  /** Skips the exceptions that runners wrap around the one that matters. */
  private static Throwable telling(Throwable failure) {
    return Throwables.getCausalChain(failure).stream()
        .filter(
            cause ->
                cause instanceof IllegalArgumentException
                    || cause instanceof UncheckedIOException
                    || cause.getClass().getName().startsWith("io.github.ytbeam."))
        .findFirst()
        .orElse(Throwables.getRootCause(failure));
  }

  private static String messageOf(Throwable cause) {
    if (cause instanceof NoSuchFileException missing) {
      return "No such file or folder: " + missing.getFile();
    } else if (cause instanceof AccessDeniedException denied) {
      return "Permission denied: " + denied.getFile();
    }
    String message = cause.getMessage();
    return message == null ? cause.toString() : message;
  }
}
