package io.github.ytbeam.cli;

import static com.google.common.base.Preconditions.checkArgument;

import io.github.ytbeam.Clusters;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.cli.load.Input;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.dynamic.table.DynamicTable;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.protocol.schema.TableSchema;
import java.io.IOException;
import java.io.PrintStream;

/** Finds the mistakes in {@code --deleteFlag} that would change rows without any line being bad. */
record DeleteFlag(String field) {
  /** Its value would be lost. A table that cannot be read is left to the sink, which says why. */
  void checkIsNoColumnOf(String table, YtConnection connection) throws InterruptedException {
    RichPath path = RichPath.parse(table);
    try (Lease<YtClient> client = new Clusters(connection).resolve(path.cluster()).client()) {
      checkIsNoColumnOf(table, DynamicTable.fetch(client.get(), path.path()).schema());
    } catch (YtException e) {
      return;
    }
  }

  void checkIsNoColumnOf(String name, TableSchema schema) {
    checkArgument(
        schema.indexOf(field) < 0,
        "--deleteFlag must not be a column, and %s has one named \"%s\"",
        name,
        field);
  }

  /** With a column filter, the field that was meant is dropped instead of making a bad line. */
  void warnIfAbsentFrom(Input input, PrintStream err) throws IOException {
    if (!input.mentions('"' + field + '"')) {
      err.printf(
          "Warning: no line has the field \"%s\" of --deleteFlag, so none is a delete%n", field);
    }
  }
}
