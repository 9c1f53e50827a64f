package io.github.ytbeam.cli;

import io.github.ytbeam.YtConnection;
import io.github.ytbeam.cli.load.Input;
import io.github.ytbeam.cli.load.Line;
import io.github.ytbeam.cli.load.LineRules;
import io.github.ytbeam.cli.load.LineToMutation;
import io.github.ytbeam.cli.load.Load;
import io.github.ytbeam.cli.load.LoadedTable;
import io.github.ytbeam.cli.load.RunnerDefaults;
import io.github.ytbeam.cli.load.Totals;
import io.github.ytbeam.cli.show.ReadableValues;
import io.github.ytbeam.cli.show.TextTable;
import io.github.ytbeam.cli.wording.Wording;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtTransactionRecord;
import io.github.ytbeam.protocol.key.Pivots;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.YsonText;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** {@code examples/run quickstart}. */
final class QuickstartCommand {
  private static final String TABLE = "//tmp/quickstart";
  private static final int TABLETS = 4;
  private static final int SAMPLED_LINES = 1000;
  private static final int SHOWN_ROWS = 10;

  private QuickstartCommand() {}

  static void run(Flags flags, PrintStream out, PrintStream err)
      throws IOException, InterruptedException {
    Path data = Path.of(System.getProperty("ytbeam.examples", ""), "data");
    Path inputPath = flags.path("input").orElse(data.resolve("orders.jsonl"));
    Path schemaPath = flags.path("schema").orElse(data.resolve("orders.schema.yson"));
    Path deadLetters = flags.path("deadLetters").orElse(null);
    flags.refuseRest();
    SchemaFile schema = SchemaFile.read(schemaPath);
    try (Input input = Input.scan(inputPath);
        YtEmulator emulator = YtEmulator.start()) {
      schema.createTable(emulator, TABLE, 1);
      Pivots pivots = SampledPivots.of(schema.schema(), input.sample(SAMPLED_LINES), TABLETS);
      emulator.reshardTable(TABLE, YsonText.write(pivots.toYson()));
      err.printf("Created %s in an emulator, with the schema %s%n", TABLE, schemaPath);

      // The supplier keeps the user's real token from being read.
      YtConnection yt = YtConnection.to(emulator.address()).withTokenSupplier(() -> "any-token");
      YtSortedTableIO.Write<Line> write =
          YtSortedTableIO.<Line>write().withConnection(yt).to(TABLE);
      // An update could not write a line that has only a key.
      Totals totals =
          new Load(
                  new LoadedTable(yt, TABLE, /* schemaIfMissing= */ null),
                  write,
                  LineRules.plain(
                      new LineToMutation(YtWriteMode.OVERWRITE, /* deleteFlag= */ null)),
                  deadLetters,
                  /* run= */ null,
                  Wording.PLAIN)
              .run(input, RunnerDefaults.parse(), err);

      List<Map<String, Object>> rows = emulator.readDecodedTable(TABLE);
      out.println(totals);
      totals.checkNoLineWasHidden();
      totals.checkSomeLineWasGood();
      printRows(rows, schema.schema(), out);
      printTablets(emulator.transactions(), pivots.tabletCount(), out);
    }
  }

  private static void printRows(
      List<Map<String, Object>> rows, TableSchema schema, PrintStream out) {
    List<Map<String, Object>> first = rows.subList(0, Math.min(rows.size(), SHOWN_ROWS));
    TextTable table = ReadableValues.table(schema, first);
    out.printf("%nThe first %s of %s rows, in key order:%n%s", first.size(), rows.size(), table);
  }

  private static void printTablets(List<YtTransactionRecord> commits, int count, PrintStream out) {
    long[] rows = new long[count];
    long[] transactions = new long[count];
    for (YtTransactionRecord commit : commits) {
      commit
          .rowsByTablet(TABLE)
          .forEach(
              (tablet, written) -> {
                rows[tablet] += written;
                transactions[tablet]++;
              });
    }
    TextTable table = new TextTable(List.of("tablet", "rows", "transactions"));
    for (int tablet = 0; tablet < count; tablet++) {
      table.add(List.of(tablet, rows[tablet], transactions[tablet]));
    }
    out.printf("%nWritten to each tablet:%n%s", table);
  }
}
