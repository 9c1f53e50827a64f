package io.github.ytbeam.dynamic.version;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.source.ExactDoubles;
import io.github.ytbeam.source.QueryText;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.beam.sdk.annotations.Internal;

/**
 * Changes a table's {@link TableRules}, and applies them to its stored rows. Each page's
 * transaction records how far the sweep has come, so workers that sweep at once take turns, and any
 * of them finishes what another has left. No method retries: the caller does.
 */
@Internal
public record Sweeper(YtClient client, VersionedTable table) {
  private static final int PAGE_ROWS = 1000;

  /** Begins a truncation, or returns why it cannot be applied. */
  public Optional<String> truncate(List<Yson> version) throws IOException, InterruptedException {
    Version below = new Version(version);
    Optional<String> obstacle = QueryText.obstacleToPaging(table.described().schema());
    if (obstacle.isPresent()) {
      return obstacle;
    }
    TableRules rules =
        change(
            known ->
                table.spec().doubtAbout(below, known.truncatedBelow()).isPresent()
                    ? known
                    : known.truncating(below));
    return table.spec().doubtAbout(below, rules.truncatedBelow());
  }

  /** Returns why the latest truncation has left some row alone, once its sweep has ended. */
  public Optional<String> doubt() throws IOException, InterruptedException {
    return Optional.ofNullable(table.rulesIn(table.tombstones().readRules(client)).doubt());
  }

  /** Records the defaults, or nulls, of columns that are about to be added. */
  public void announce(Map<String, Yson> columns) throws IOException, InterruptedException {
    change(rules -> rules.announcing(columns));
  }

  /** Puts in force the announced defaults of the columns that the table has by now. */
  public void activateDefaults() throws IOException, InterruptedException {
    change(rules -> rules.activatingFor(table.described().schema()));
  }

  /** Sweeps one page, and returns whether more are left. */
  public boolean sweepPage() throws IOException, InterruptedException {
    try (TabletTransaction transaction = client.startTransaction(Atomicity.FULL)) {
      TableRules rules = rulesIn(transaction);
      TableRules.Sweep sweep = rules.sweep();
      if (sweep == null) {
        return false;
      }
      List<Yson> page = keysAfter(sweep.after());
      List<KeyHistory> histories = read(transaction, page, sweep.columns(), rules.truncatedBelow());
      VersionedWrites writes = new VersionedWrites(table);
      String doubt = rules.doubt();
      for (KeyHistory history : histories) {
        sweep
            .columns()
            .forEach(name -> history.fill(name, requireNonNull(rules.defaults().get(name))));
        Optional<String> doubtOfRow =
            table.spec().doubtAbout(history.newest(), rules.truncatedBelow());
        if (doubtOfRow.isEmpty()) {
          history.truncate(rules.truncatedBelow());
        } else {
          doubt = doubtOfRow.get();
        }
        history.writeTo(writes);
      }
      boolean hasMore = page.size() == PAGE_ROWS;
      writes.addRules(
          rules.sweptTo(
              hasMore
                  ? new TableRules.Sweep(
                      List.copyOf(Lists.transform(keyColumns(), Iterables.getLast(page)::get)),
                      sweep.columns())
                  : null,
              doubt));
      transaction.commit(writes.requests());
      return hasMore;
    }
  }

  private List<KeyHistory> read(
      TabletTransaction transaction, List<Yson> page, List<String> filled, Version truncatedBelow)
      throws IOException, InterruptedException {
    if (page.isEmpty()) {
      return List.of();
    }
    Set<String> computed =
        table.described().schema().keyColumns().stream()
            .filter(Column::isComputed)
            .map(Column::name)
            .collect(toImmutableSet());
    List<KeyHistory> histories =
        table.read(
            transaction,
            page.stream()
                .map(key -> Yson.of(Maps.filterKeys(key.asMap(), name -> !computed.contains(name))))
                .toList(),
            Stream.concat(table.columnsOfEveryUpdate().stream(), filled.stream()).toList());
    table.readValues(
        transaction,
        histories.stream().filter(each -> each.needsValuesToTruncate(truncatedBelow)).toList());
    return histories;
  }

  private List<Yson> keysAfter(List<Yson> last) throws YtException, InterruptedException {
    QueryText text = new QueryText();
    if (!last.isEmpty()) {
      text.and(text.comparison(keyColumns(), ">", last));
    }
    String query =
        text.select(
            keyColumns(), table.described().pathById(), keyColumns(), /* offset= */ 0, PAGE_ROWS);
    return client.selectRows(
        table.described().hasReplicas() ? ExactDoubles.in(query) : query,
        text.placeholders(),
        client.generateTimestamp());
  }

  private List<String> keyColumns() {
    return Lists.transform(table.described().schema().keyColumns(), Column::name);
  }

  private TableRules change(UnaryOperator<TableRules> change)
      throws IOException, InterruptedException {
    try (TabletTransaction transaction = client.startTransaction(Atomicity.FULL)) {
      TableRules before = rulesIn(transaction);
      TableRules after = change.apply(before);
      if (!after.equals(before)) {
        VersionedWrites writes = new VersionedWrites(table);
        writes.addRules(after);
        transaction.commit(writes.requests());
      }
      return after;
    }
  }

  private TableRules rulesIn(TabletTransaction transaction)
      throws IOException, InterruptedException {
    return table.rulesIn(
        table.tombstones().read(transaction, List.of(table.tombstones().keyOfRules())).get(0));
  }
}
