package io.github.ytbeam.dynamic.version;

import static org.junit.Assert.assertEquals;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.github.ytbeam.Clusters;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.batch.AggregateColumns;
import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.BlockBuilder;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.batch.ColumnFilter;
import io.github.ytbeam.batch.ColumnRoles;
import io.github.ytbeam.batch.RowEncoder;
import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.dynamic.table.DynamicTable;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.rows.FieldRules;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** A table with versions on an emulator, changed without a pipeline. */
final class VersionedRig {
  static final String SCHEMA =
"""
[{name=id;type=int64;sort_order=ascending};{name=a;type=string};{name=b;type=string};
 {name=c;type=string};{name=major;type=int64;required=%true};{name=minor;type=int64}]
""";

  final VersionedTable table;
  final VersionGate gate;
  final Sweeper sweeper;
  private final YtEmulator emulator;
  private final YtClient client;
  private final String path;
  private final RowEncoder encoder;

  VersionedRig(YtEmulator emulator, YtClient client, String path, List<String> version)
      throws Exception {
    if (client.findAttribute(path, "id").isEmpty()) {
      emulator.createTable(path, SCHEMA);
    }
    VersionSpec spec =
        new VersionSpec(version, new VersionSource.Trusted(), null, "//tmp/tombstones", true, null);
    ColumnRoles roles =
        new ColumnRoles(ColumnFilter.ALL, AggregateColumns.NONE, version, FieldRules.STRICT);
    DynamicTable described = DynamicTable.fetch(client, path);
    this.emulator = emulator;
    this.client = client;
    this.path = path;
    this.table =
        new VersionedTable(described, new TombstoneLinks(client, spec).open(described, path), spec);
    this.gate = new VersionGate(spec, roles, /* isExactlyOnce= */ false);
    this.sweeper = new Sweeper(client, table);
    this.encoder = new RowEncoder(path, described.schema(), roles);
  }

  static Lease<YtClient> connect(YtEmulator emulator) {
    return new Clusters(YtConnection.to(emulator.address()).withTokenSupplier(() -> "any"))
        .resolve(null)
        .client();
  }

  /** Applies the truncations among some changes, and then the others in one transaction. */
  Optional<YtError> apply(List<YtMutation> batch) throws Exception {
    for (YtMutation truncation : Iterables.filter(batch, YtMutation::isTruncation)) {
      assertEquals(Optional.empty(), sweeper.truncate(encoder.versionOf(truncation)));
      sweep();
    }
    List<Change> changes = encode(batch.stream().filter(change -> !change.isTruncation()).toList());
    if (changes.isEmpty()) {
      return Optional.empty();
    }
    try (TabletTransaction transaction = client.startTransaction(Atomicity.FULL)) {
      VersionGate.Decision decision = gate.decide(transaction, table, changes);
      transaction.commit(decision.requests());
      return decision.refusal();
    }
  }

  /** Returns how many pages the sweep took. */
  int sweep() throws Exception {
    int pages = 1;
    while (sweeper.sweepPage()) {
      pages++;
    }
    return pages;
  }

  List<Change> encode(List<YtMutation> mutations) throws BadRowException {
    BlockBuilder block = new BlockBuilder(TableRef.ONLY);
    for (YtMutation mutation : mutations) {
      block.add(encoder.encode(mutation), "");
    }
    return block.build().unpack();
  }

  /** Returns the rows by key, without their nulls. */
  Map<Object, Map<String, Object>> rows() {
    Map<Object, Map<String, Object>> rows = new TreeMap<>();
    emulator
        .readTable(path)
        .forEach(
            row ->
                rows.put(row.get("id"), new TreeMap<>(Maps.filterValues(row, Objects::nonNull))));
    return rows;
  }
}
