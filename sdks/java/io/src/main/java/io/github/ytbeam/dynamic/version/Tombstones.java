package io.github.ytbeam.dynamic.version;

import com.google.common.collect.ImmutableMap;
import com.google.common.hash.Hashing;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.annotations.Internal;

/**
 * Where the tombstones of one table are. Their table also holds its {@link TableRules}.
 *
 * @param pathById the tombstone table's path by object id, which cannot lead to a replacement
 * @param scope the key prefix that sets this table's tombstones apart from other tables'
 */
@Internal
public record Tombstones(String pathById, String scope) {
  static final String VALUE = "version";

  /** Returns the key of a row's tombstone. Its digest is stored, so the hash must not change. */
  Yson keyOf(List<Yson> identity) {
    byte[] digest = Hashing.sha256().hashBytes(YsonBinary.write(Yson.of(identity))).asBytes();
    return keyWith(digest);
  }

  Yson keyOfRules() {
    return keyWith(new byte[0]);
  }

  List<Optional<Yson>> read(TabletTransaction transaction, List<Yson> keys)
      throws YtException, InterruptedException {
    return valuesOf(transaction.lookupRows(pathById, keys, List.of(VALUE)));
  }

  /** Reads the rules outside any transaction, as they are now. */
  Optional<Yson> readRules(YtClient client) throws YtException, InterruptedException {
    return valuesOf(client.lookupRows(pathById, List.of(keyOfRules()), List.of(VALUE))).get(0);
  }

  private static List<Optional<Yson>> valuesOf(List<Optional<Yson>> rows) {
    return rows.stream().map(row -> row.map(found -> found.get(VALUE))).toList();
  }

  private Yson keyWith(byte[] digest) {
    return Yson.of(ImmutableMap.of("table_path", Yson.of(scope), "key_digest", Yson.of(digest)));
  }
}
