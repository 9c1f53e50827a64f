package io.github.ytbeam.client.access;

import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;

/** A proxy has certainly changed nothing for a request, so another one may be given it. */
public final class NotAcceptedException extends Exception {
  private static final long serialVersionUID = 1L;

  private final transient YtError error;

  public NotAcceptedException(ErrorCode code, String message) {
    this(YtError.of(code, message));
  }

  public NotAcceptedException(YtError error) {
    super(error.message());
    this.error = error;
  }

  public YtError error() {
    return error;
  }
}
