package io.github.ytbeam.cli.load;

/** Ends a load. The message is all that the user needs. */
public final class LoadException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  LoadException(String message) {
    super(message);
  }
}
