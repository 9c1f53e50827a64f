package io.github.ytbeam.dynamic.write;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Maps;
import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.RowEncoder;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.dynamic.table.DynamicTable;
import io.github.ytbeam.dynamic.table.SchemaEvolution;
import io.github.ytbeam.dynamic.table.TableDefinition;
import io.github.ytbeam.dynamic.table.Widening;
import io.github.ytbeam.dynamic.version.EarlyTruncation;
import io.github.ytbeam.dynamic.version.Sweeper;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.retry.RetryLoop;
import io.github.ytbeam.sorted.model.YtMutation;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.beam.sdk.annotations.Internal;

/**
 * Does what concerns a whole table and not single rows: fits it to its elements, and truncates it.
 */
@Internal
public final class TableSetUp {
  private static final int MAX_DEFINITIONS = 100;
  private static final String REBUILD =
      "To rebuild the table, stop the job, move the table away, and send all its rows again";

  /**
   * How well a table fits a definition.
   *
   * @param obstacle why no row of the definition may be written
   * @param advice for each column that could not be made as wanted, what to tell with a bad value
   */
  public record Fit(String tableId, Optional<String> obstacle, Map<String, String> advice) {}

  private final WriteSpec spec;
  private final YtClient client;
  private final OpenTable table;
  private final SchemaEvolution evolution;
  private final Cache<TableDefinition, Fit> fits =
      CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(MAX_DEFINITIONS).build();
  // Without this lock, a worker's threads would conflict over the same attribute and rows.
  private final Lock turn = new ReentrantLock();

  TableSetUp(WriteSpec spec, YtClient client, OpenTable table) {
    this.spec = spec;
    this.client = client;
    this.table = table;
    this.evolution = new SchemaEvolution(client);
  }

  /** Evolves the table for a definition, if the write may, unless this worker has done so. */
  public Fit fit(TableDefinition definition, RetryLoop retries)
      throws IOException, InterruptedException, BadRowException {
    Fit known = fits.getIfPresent(definition);
    if (known != null && known.tableId().equals(table.cache().get().id())) {
      return known;
    }
    turn.lockInterruptibly();
    try {
      Fit fit = retries.run("change the schema of " + name(), () -> evolve(definition));
      // Until the old rows have their defaults, a null that is meant would be taken for theirs.
      if (followsRules()) {
        retries.run(
            "set the defaults of " + name(),
            () -> {
              sweeper().activateDefaults();
              return true;
            });
        sweep(retries);
        applyEarlyTruncation(retries);
      }
      fits.put(definition, fit);
      return fit;
    } finally {
      turn.unlock();
    }
  }

  /** Removes the rows below a version, for good. */
  public void truncate(List<Yson> version, RetryLoop retries)
      throws IOException, InterruptedException, BadRowException {
    if (spec.isExactlyOnce()) {
      throw new BadRowException(
          name(),
          "a truncation needs AT_LEAST_ONCE, which with versions leaves the same rows as"
              + " EXACTLY_ONCE",
          null);
    }
    turn.lockInterruptibly();
    try {
      Optional<String> refusal =
          retries.run("truncate " + name(), () -> sweeper().truncate(version));
      if (refusal.isEmpty()) {
        sweep(retries);
        refusal = retries.run("truncate " + name(), () -> sweeper().doubt());
      }
      if (refusal.isPresent()) {
        throw new BadRowException(name(), "its truncation was refused: " + refusal.get(), null);
      }
    } finally {
      turn.unlock();
    }
  }

  /**
   * Keeps a truncation for later, and returns true, if its table is missing and it cannot create
   * that.
   */
  public boolean postpones(YtMutation truncation, TableDefinition definition, RetryLoop retries)
      throws IOException, InterruptedException, BadRowException {
    RetryLoop.Attempt<Boolean> isMissing =
        () -> !table.isKnown() && table.open(definition, table.cache().now()).isPresent();
    if (definition.whyNotCreated() == null || !retries.run("look for " + name(), isMissing)) {
      return false;
    }
    List<Yson> version =
        new RowEncoder(name(), TableSchema.parse(Yson.of(definition.columns())), spec.columns())
            .versionOf(truncation);
    return retries.run(
        "truncate " + name(),
        () -> {
          early().put(version);
          return isMissing.run();
        });
  }

  private void applyEarlyTruncation(RetryLoop retries)
      throws IOException, InterruptedException, BadRowException {
    Optional<List<Yson>> version = retries.run("look for a truncation of " + name(), early()::find);
    if (version.isPresent()) {
      truncate(version.get(), retries);
      retries.run(
          "truncate " + name(),
          () -> {
            early().remove(version.get());
            return true;
          });
    }
  }

  private EarlyTruncation early() {
    return new EarlyTruncation(client, spec.target().pathOf(table.table()));
  }

  private Fit evolve(TableDefinition definition) throws IOException, InterruptedException {
    DynamicTable before = table.cache().get();
    List<Yson> columns = definition.columns();
    List<String> key = TableKey.of(before.schema()).columns();
    List<String> wantedKey = TableKey.of(TableSchema.parse(Yson.of(columns))).columns();
    if (!wantedKey.isEmpty() && !Set.copyOf(key).equals(Set.copyOf(wantedKey))) {
      return new Fit(
          before.id(),
          Optional.of(
              "the table has the key "
                  + key
                  + ", which cannot change to "
                  + wantedKey
                  + ". "
                  + REBUILD),
          Map.of());
    }
    if (!spec.options().evolvesSchema()) {
      return new Fit(before.id(), Optional.empty(), Map.of());
    }
    List<String> added =
        TableSchema.parse(Yson.of(Widening.of(before.schema(), columns).added())).names();
    if (followsRules() && !added.isEmpty()) {
      Map<String, Yson> defaults = definition.defaults();
      sweeper().announce(Maps.toMap(added, name -> defaults.getOrDefault(name, Yson.entity())));
    }
    Optional<String> refusal = evolution.widen(table.cache(), columns);
    TableSchema after = table.cache().get().schema();
    Widening left = Widening.of(after, columns);
    Map<String, String> advice = new HashMap<>();
    if (definition.whyNotCreated() == null) {
      left.impossible()
          .forEach(
              (name, type) ->
                  advice.put(
                      name,
                      String.format(
                          "YTsaurus cannot change the column from %s to %s. %s",
                          after.columns().get(after.indexOf(name)).type().present(),
                          type.present(),
                          REBUILD)));
    }
    return new Fit(
        before.id(),
        refusal.map(
            why ->
                "the table's schema cannot change: "
                    + why
                    + ". Alter it yourself and restart the job. "
                    + REBUILD),
        advice);
  }

  private void sweep(RetryLoop retries) throws IOException, InterruptedException {
    boolean hasMore = true;
    while (hasMore) {
      hasMore = retries.run("update the old rows of " + name(), () -> sweeper().sweepPage());
    }
  }

  private boolean followsRules() {
    return spec.versions() != null && spec.options().evolvesSchema() && !spec.isExactlyOnce();
  }

  private Sweeper sweeper() throws IOException, InterruptedException {
    return new Sweeper(client, table.withTombstones(table.cache().get()));
  }

  private String name() {
    return spec.target().nameOf(table.table());
  }
}
