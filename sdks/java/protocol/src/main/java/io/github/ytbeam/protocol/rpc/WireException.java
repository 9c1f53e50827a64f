package io.github.ytbeam.protocol.rpc;

import com.google.errorprone.annotations.FormatMethod;
import java.io.IOException;

/** Bytes that break the RPC protocol, or pass a limit. */
public final class WireException extends IOException {
  private static final long serialVersionUID = 1L;

  public WireException(String message) {
    super(message);
  }

  @FormatMethod
  public static void check(boolean condition, String message, Object... arguments)
      throws WireException {
    if (!condition) {
      throw new WireException(message.formatted(arguments));
    }
  }
}
