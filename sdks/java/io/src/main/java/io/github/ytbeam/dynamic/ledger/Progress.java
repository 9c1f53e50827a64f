package io.github.ytbeam.dynamic.ledger;

import com.google.common.collect.Lists;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.stored.YsonCoder;
import java.util.List;
import org.apache.beam.sdk.annotations.Internal;

/**
 * How many batches a shard has sealed and reported, as the runner's state records it.
 *
 * @param settled how many batches are known to be committed, and have been reported
 * @param sealed how many batches have been numbered, which is also the next one's number
 * @param total the count and digest of the rows in all sealed batches
 */
@Internal
public record Progress(long settled, long sealed, Total total) {
  public static final Progress START = new Progress(0, 0, Total.NONE);

  /** Returns the identity that these changes have as the shard's next batch. */
  public BatchIdentity identify(List<Change> changes, long sealedAtMillis) {
    return BatchIdentity.of(sealed, total, Lists.transform(changes, RowDigest::of), sealedAtMillis);
  }

  /** Like {@link #identify(List, long)}, with the digests that the sort has made. */
  public BatchIdentity identify(SortedBatches.Batch batch, long sealedAtMillis) {
    return BatchIdentity.of(sealed, total, batch.digests(), sealedAtMillis);
  }

  public Progress afterSealing(BatchIdentity identity) {
    return new Progress(settled, identity.sequence() + 1, identity.after());
  }

  public Progress afterSettling(int batches) {
    return new Progress(settled + batches, sealed, total);
  }

  public static final class Coder extends YsonCoder<Progress> {
    private static final long serialVersionUID = 1L;

    @Override
    protected Yson toYson(Progress progress) {
      return Yson.of(
          List.of(
              Yson.of(progress.settled()), Yson.of(progress.sealed()), progress.total().toYson()));
    }

    @Override
    protected Progress parse(Yson node) {
      List<Yson> parts = node.asList();
      return new Progress(parts.get(0).asLong(), parts.get(1).asLong(), Total.parse(parts.get(2)));
    }
  }
}
