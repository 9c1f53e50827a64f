package io.github.ytbeam.cli.check;

import io.github.ytbeam.cli.check.Report.Outcome;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Watches how the cluster treats a table over time. These checks never use a pipeline. */
record TableChecks(Folder folder) {
  private static final String KEY = "{name=id;type=int64;sort_order=ascending}";

  // Enough for each of the proxies that a client uses to get one, most likely.
  private static final int WRITES = 15;

  Outcome schemaChange() throws IOException, InterruptedException {
    String table = folder.table("altered", "schema=[" + KEY + ";{name=n;type=int8}]");
    for (int i = 0; i < WRITES; i++) {
      folder.session().perform(client -> write(client, table, 1));
    }
    unmount(table);
    folder
        .session()
        .perform(
            client ->
                client
                    .administration()
                    .alterTable(table, YsonParser.parse("[" + KEY + ";{name=n;type=int64}]")));
    folder.mount(table);
    for (int i = 0; i < WRITES; i++) {
      if (!folder.session().ask(client -> takes(client, table, Long.MAX_VALUE))) {
        return Outcome.note(
            "A proxy goes by a table's old schema for a while. For a minute after a change of schema, the sink retries the rows that a proxy refuses");
      }
    }
    return Outcome.ok("The proxies took a widened column at once");
  }

  Outcome expiry() throws IOException, InterruptedException {
    String table =
        folder.table(
            "expiring",
            "schema=["
                + KEY
                + ";{name=n;type=int64}];min_data_versions=0;min_data_ttl=0;max_data_ttl=0;merge_rows_on_flush=%true");
    folder.session().perform(client -> write(client, table, 1));
    unmount(table);
    folder.mount(table);
    return folder
            .session()
            .ask(client -> client.selectRows("id from [" + table + "]", Map.of()))
            .isEmpty()
        ? Outcome.note(
            "Rows expire as soon as max_data_ttl has passed. Finish or restore an exactly-once run within its ledger's retention")
        : Outcome.ok("A row past max_data_ttl stays until a compaction");
  }

  private void unmount(String table) throws IOException, InterruptedException {
    folder.session().perform(client -> client.administration().unmountTable(table));
    folder.await(table, "unmounted");
  }

  private static boolean takes(YtClient client, String table, long value)
      throws YtException, InterruptedException {
    try {
      write(client, table, value);
      return true;
    } catch (YtException e) {
      if (e.error().contains(ErrorCode.SCHEMA_VIOLATION)) {
        return false;
      }
      throw e;
    }
  }

  private static void write(YtClient client, String table, long value)
      throws YtException, InterruptedException {
    Yson row = Yson.of(Map.of("id", Yson.of(1), "n", Yson.of(value)));
    client.commit(
        List.of(new Modification(table, Modification.Kind.OVERWRITE, List.of(row))),
        Atomicity.FULL);
  }
}
