package io.github.ytbeam.connection;

import com.google.common.collect.Comparators;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.protocol.error.ErrorClass;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.annotations.Internal;

/**
 * How old an answer of the master may be.
 *
 * <p>A cached answer can be older than one that the caller already has. So it only ever confirms
 * that nothing has changed, and any other answer is asked for again as {@link #CURRENT}.
 */
@Internal
public record Freshness(Duration maxAge) {
  public static final Freshness CURRENT = new Freshness(Duration.ZERO);

  // However many workers ask, the master then answers once in this time for each table.
  private static final Duration LONGEST = Duration.ofSeconds(15);

  /** Fetches something whose equality tells whether it has changed. */
  public interface Question<T> {
    T ask(Freshness freshness) throws YtException, InterruptedException;
  }

  /** Returns what suffices for something that is checked once in a period. */
  public static Freshness forPeriod(Duration period) {
    return new Freshness(Comparators.min(period.dividedBy(2), LONGEST));
  }

  public Map<String, Yson> attributes(YtClient client, String path, List<String> names)
      throws YtException, InterruptedException {
    return maxAge.isZero()
        ? client.getAttributes(path, names)
        : client.getCachedAttributes(path, names, maxAge);
  }

  /** Returns whether an answer of this freshness is the known one. An outage is thrown. */
  public <T> boolean confirms(T known, Question<T> question)
      throws YtException, InterruptedException {
    try {
      return known.equals(question.ask(this));
    } catch (YtException e) {
      // The node is missing or of another kind, which a cache may no longer be right about.
      if (e.error().errorClass() == ErrorClass.NEEDS_OPERATOR) {
        return false;
      }
      throw e;
    }
  }
}
