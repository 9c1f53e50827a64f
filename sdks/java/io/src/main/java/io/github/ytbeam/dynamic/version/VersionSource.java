package io.github.ytbeam.dynamic.version;

import io.github.ytbeam.protocol.yson.Yson;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.annotations.Internal;

/** What is known of the source of a write's versions. Each is given as its columns' values. */
@Internal
public interface VersionSource extends Serializable {
  /** Returns why the order of two versions cannot be trusted, with the remedy. */
  Optional<String> doubtAbout(List<Yson> one, List<Yson> other);

  /** Returns whether the source may have sent one change twice, under these two versions. */
  boolean mayRepeat(List<Yson> one, List<Yson> other);

  /** Versions that the user supplies, and so answers for. */
  record Trusted() implements VersionSource {
    @Override
    public Optional<String> doubtAbout(List<Yson> one, List<Yson> other) {
      return Optional.empty();
    }

    @Override
    public boolean mayRepeat(List<Yson> one, List<Yson> other) {
      return false;
    }
  }
}
