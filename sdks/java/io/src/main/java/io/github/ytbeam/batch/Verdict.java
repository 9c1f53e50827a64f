package io.github.ytbeam.batch;

import io.github.ytbeam.protocol.error.YtError;
import java.util.Optional;
import java.util.Set;

/**
 * How an attempt to commit some rows ended, if no retry is needed.
 *
 * @param refusal why they can never be committed together, if so
 * @param stale the indexes of those that lost to a higher version
 */
public record Verdict(Optional<YtError> refusal, Set<Integer> stale) {
  public static Verdict committed(Set<Integer> stale) {
    return new Verdict(Optional.empty(), stale);
  }

  public static Verdict refused(YtError why) {
    return new Verdict(Optional.of(why), Set.of());
  }
}
