package io.github.ytbeam.client.access;

import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.error.YtException;
import java.util.ArrayList;
import java.util.List;

/** Gets a request to the first proxy that takes it. No two proxies can both execute it. */
public final class Failover {
  /** Offers the request to one proxy. */
  @FunctionalInterface
  public interface Offer<A, T> {
    T to(A proxy) throws NotAcceptedException, YtException, InterruptedException;
  }

  private Failover() {}

  public static <A, T> T among(List<A> proxies, Offer<A, T> offer)
      throws YtException, InterruptedException {
    List<YtError> failures = new ArrayList<>();
    for (A proxy : proxies) {
      try {
        return offer.to(proxy);
      } catch (NotAcceptedException e) {
        failures.add(e.error());
      }
    }
    throw new YtException(
        failures.size() == 1
            ? failures.get(0)
            : YtError.of(
                ErrorCode.GENERIC, "No proxy took the request", failures.toArray(YtError[]::new)));
  }
}
