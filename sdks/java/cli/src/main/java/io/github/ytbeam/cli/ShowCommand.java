package io.github.ytbeam.cli;

import io.github.ytbeam.Clusters;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.cli.show.Excerpt;
import io.github.ytbeam.cli.show.ReadableValues;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.protocol.path.RichPath;
import java.io.IOException;
import java.io.PrintStream;

/** {@code examples/run show}. */
final class ShowCommand {
  private static final int DEFAULT_LIMIT = 20;

  private ShowCommand() {}

  static void run(Flags flags, PrintStream out) throws IOException, InterruptedException {
    RichPath table =
        RichPath.parse(flags.text("table").orElseThrow(() -> Flags.missing("--table=PATH")));
    int limit = flags.integer("limit", 1).orElse(DEFAULT_LIMIT);
    YtConnection connection = ConnectionFlags.take(flags).connection();
    flags.refuseRest();

    Excerpt excerpt;
    try (Lease<YtClient> client = new Clusters(connection).resolve(table.cluster()).client()) {
      excerpt = Excerpt.read(client.get(), table.path(), limit);
    }
    out.print(ReadableValues.table(excerpt.schema(), excerpt.decodedRows()));
    int count = excerpt.rows().size();
    String rows = count + (count == 1 ? " row" : " rows");
    out.println(excerpt.hasMoreRows() ? "Only the first " + rows + "; --limit=N shows more" : rows);
    if (excerpt.hasMoreColumns()) {
      out.println("Only the declared columns; the schema is not strict, so rows may have others");
    }
  }
}
