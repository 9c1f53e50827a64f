package io.github.ytbeam.client.access;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableSet;
import io.github.ytbeam.client.TokenSource;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.error.YtException;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** The token, read on first use and again after it is refused, so that it can be rotated. */
public final class Credentials {
  // Anything shorter is a placeholder, and masking it would cut up the words of a message.
  private static final int MIN_SECRET_LENGTH = 6;
  private static final CharMatcher ALLOWED = CharMatcher.inRange('!', '~');
  private static final ImmutableSet<ErrorCode> REFUSALS =
      ImmutableSet.of(
          ErrorCode.RPC_AUTHENTICATION_ERROR,
          ErrorCode.INVALID_CREDENTIALS,
          ErrorCode.AUTHENTICATION_ERROR,
          ErrorCode.AUTHORIZATION_ERROR,
          ErrorCode.USER_BANNED);

  private final TokenSource source;
  private final ReentrantLock reading = new ReentrantLock();
  private final AtomicReference<@Nullable String> cached = new AtomicReference<>();

  public Credentials(TokenSource source) {
    this.source = source;
  }

  /** Returns the token, which is empty if there is none. */
  public String token() throws YtException, InterruptedException {
    // The source may be a secret manager, so of many concurrent calls only one asks it.
    reading.lockInterruptibly();
    try {
      String token = cached.get();
      if (token == null) {
        token = read();
        cached.set(token);
      }
      return token;
    } finally {
      reading.unlock();
    }
  }

  /**
   * Returns the failure of a call, fit to be shown. If the token may be at fault, the next call
   * reads it again, unless that was done since this one was read.
   */
  public YtException afterFailure(String token, YtException failure) {
    YtError error = failure.error();
    // A proxy hangs up on an upload that it refuses, and over TLS its reason is then lost.
    if (REFUSALS.stream().anyMatch(error::contains)
        || error.code() == ErrorCode.TRANSPORT_ERROR.number()) {
      cached.compareAndSet(token, null);
    }
    // A server may quote the request in its error.
    return token.length() < MIN_SECRET_LENGTH
        ? failure
        : new YtException(error.mapMessages(text -> text.replace(token, "<token>")));
  }

  private String read() throws YtException {
    String token;
    try {
      token = source.read().orElse("").strip();
    } catch (IOException e) {
      throw new YtException(
          ErrorCode.INVALID_CREDENTIALS, "Cannot read the token: " + e.getMessage());
    }
    if (!ALLOWED.matchesAllOf(token)) {
      throw new YtException(
          ErrorCode.INVALID_CREDENTIALS,
          "The token has a space, a line break or another character that is not printable ASCII");
    }
    return token;
  }
}
