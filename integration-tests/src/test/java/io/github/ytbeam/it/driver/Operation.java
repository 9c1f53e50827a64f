package io.github.ytbeam.it.driver;

import static io.github.ytbeam.it.driver.Tables.COUNTERS;
import static io.github.ytbeam.it.driver.Tables.EVERY_TYPE;
import static io.github.ytbeam.it.driver.Tables.NON_ATOMIC;
import static io.github.ytbeam.it.driver.Tables.TYPES;
import static io.github.ytbeam.it.driver.Tables.rows;

import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.client.Modification.Kind;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Something to do with rows on fresh {@link Tables}. Together they use every option of a client.
 */
record Operation(String name, Action action) {
  /** Returns the rows that it read, with an entity for a missing one. */
  interface Action {
    List<Yson> run(YtClient client) throws Exception;
  }

  private static final Modification UPDATE = counters(Kind.UPDATE, "{id=1;note=#};{id=3;note=5}");
  private static final Modification AGGREGATE =
      counters(Kind.AGGREGATE, "{id=1;name=uno;total=5};{id=2;total=#};{id=3;total=-1}");
  private static final Modification DELETE = counters(Kind.DELETE, "{id=2};{id=9}");
  private static final Modification UNLOCKED =
      new Modification(NON_ATOMIC, Kind.OVERWRITE, rows("{id=1;name=one}"));

  static final List<Operation> ALL =
      List.of(
          transaction("non-atomic read", Atomicity.NONE, true, UNLOCKED),
          commit(
              "every type",
              Atomicity.FULL,
              new Modification(
                  TYPES, Kind.OVERWRITE, List.of(EVERY_TYPE, YsonParser.parse("{id=2}")))),
          commit(
              "overwrite",
              Atomicity.FULL,
              counters(Kind.OVERWRITE, "{id=1;total=1};{id=3;note=#}")),
          commit("update", Atomicity.FULL, UPDATE),
          commit("aggregate", Atomicity.FULL, AGGREGATE),
          commit("delete", Atomicity.FULL, DELETE),
          commit("write without a sync replica", Atomicity.FULL, UPDATE.withoutSyncReplica()),
          commit("delete without a sync replica", Atomicity.FULL, DELETE.withoutSyncReplica()),
          commit("non-atomic write", Atomicity.NONE, UNLOCKED),
          commit(
              "non-atomic delete",
              Atomicity.NONE,
              new Modification(NON_ATOMIC, Kind.DELETE, rows("{id=1}"))),
          new Operation(
              "lookup", client -> found(client.lookupRows(COUNTERS, rows("{id=2};{id=9};{id=1}")))),
          new Operation(
              "select",
              client ->
                  client.selectRows(
                      "id, total + 1 as next from [" + COUNTERS + "] where name = {name}",
                      Map.of("name", Yson.of("two")))),
          transaction("transaction", Atomicity.FULL, true, DELETE, UPDATE, AGGREGATE),
          // Without a write, which the driver would send in a race with the abort.
          transaction("aborted transaction", Atomicity.FULL, false),
          commit(
              "non-atomic transaction", Atomicity.NONE, UNLOCKED, UNLOCKED.withoutSyncReplica()));

  /** Our RPC client sends this as one request, which no command of the driver can. */
  static final Operation MIXED = commit("mixed", Atomicity.FULL, DELETE, UPDATE, AGGREGATE);

  private static Modification counters(Kind kind, String fragment) {
    return new Modification(COUNTERS, kind, rows(fragment));
  }

  private static Operation commit(String name, Atomicity atomicity, Modification... changes) {
    return new Operation(
        name,
        client -> {
          client.commit(List.of(changes), atomicity);
          return List.of();
        });
  }

  private static Operation transaction(
      String name, Atomicity atomicity, boolean commits, Modification... changes) {
    return new Operation(
        name,
        client -> {
          try (TabletTransaction transaction = client.startTransaction(atomicity)) {
            List<Yson> read =
                found(
                    transaction.lookupRows(
                        COUNTERS, rows("{id=1};{id=9}"), List.of("total", "id")));
            for (Modification change : changes) {
              transaction.modify(change);
            }
            if (commits) {
              transaction.commit();
            }
            return read;
          }
        });
  }

  private static List<Yson> found(List<Optional<Yson>> rows) {
    return rows.stream().map(row -> row.orElse(Yson.entity())).toList();
  }
}
