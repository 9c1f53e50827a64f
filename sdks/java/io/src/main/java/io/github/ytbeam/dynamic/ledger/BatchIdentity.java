package io.github.ytbeam.dynamic.ledger;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import java.util.List;
import org.apache.beam.sdk.annotations.Internal;

/**
 * What identifies a batch within its shard.
 *
 * @param digest a hash of the batch's rows in their order, and of {@code before}
 * @param before the count and digest of the shard's rows before this batch
 * @param sealedAtMillis a time before which no attempt can have written the batch's marker
 */
@Internal
public record BatchIdentity(
    long sequence, String digest, Total before, Total after, long sealedAtMillis) {
  static BatchIdentity of(
      long sequence, Total before, List<byte[]> rowDigests, long sealedAtMillis) {
    Hasher digest = Hashing.murmur3_128().newHasher().putBytes(YsonBinary.write(before.toYson()));
    Total after = before;
    for (byte[] row : rowDigests) {
      digest.putBytes(row);
      after = after.plus(row);
    }
    return new BatchIdentity(sequence, digest.hash().toString(), before, after, sealedAtMillis);
  }

  public int rows() {
    return Math.toIntExact(after.rows() - before.rows());
  }

  Yson toYson() {
    return Yson.of(
        List.of(
            Yson.of(sequence),
            Yson.of(digest),
            before.toYson(),
            after.toYson(),
            Yson.of(sealedAtMillis)));
  }

  static BatchIdentity parse(Yson identity) {
    List<Yson> parts = identity.asList();
    return new BatchIdentity(
        parts.get(0).asLong(),
        parts.get(1).asString(),
        Total.parse(parts.get(2)),
        Total.parse(parts.get(3)),
        parts.get(4).asLong());
  }
}
