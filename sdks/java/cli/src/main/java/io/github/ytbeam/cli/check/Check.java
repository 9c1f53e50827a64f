package io.github.ytbeam.cli.check;

import io.github.ytbeam.YtTransport;
import io.github.ytbeam.cli.check.Report.Outcome;
import io.github.ytbeam.cli.connection.ConnectionSettings;
import java.util.Set;

/** Runs all the checks in order, and skips those that an earlier failure rules out. */
public record Check(Report report, String root) {
  public void run(ConnectionSettings given) throws InterruptedException {
    ConnectionChecks connection = new ConnectionChecks(report, given);
    if (!connection.run()) {
      return;
    }
    try (Session session = new Session(connection.settings())) {
      ClusterChecks cluster = new ClusterChecks(session, root);
      if (report.check("permissions", cluster::folder)) {
        boolean mayMount = report.check("mounting", cluster::mounting);
        report.check("master's limit", cluster::masterLimit);
        report.check("size of the tree", cluster::treeSize);
        inFolder(Folder.in(root, session), mayMount ? connection.transports() : Set.of());
      }
    }
    if (!connection.transports().isEmpty()) {
      report.conclude(connection.settings());
    }
  }

  /** Takes the transports over which dynamic tables can be tried, which may be none. */
  private void inFolder(Folder folder, Set<YtTransport> transports) throws InterruptedException {
    try {
      if (report.check(
          "folder",
          () -> {
            folder.create();
            return Outcome.ok("The checks work in " + folder.path());
          })) {
        tryFeatures(folder, transports);
      }
    } finally {
      report.check(
          "clean-up",
          () -> {
            folder.remove();
            return Outcome.ok("The folder is removed");
          });
    }
  }

  private void tryFeatures(Folder folder, Set<YtTransport> transports) throws InterruptedException {
    FeatureChecks features = new FeatureChecks(folder);
    TableChecks tables = new TableChecks(folder);
    boolean dynamic = !transports.isEmpty();
    checkIf(dynamic, "column types", new TypeCheck(folder, transports)::run);
    checkIf(dynamic, "exactly once", features::exactlyOnce);
    checkIf(dynamic, "versions", features::versions);
    checkIf(checkIf(dynamic, "queues", features::queues), "consumers", features::consumers);
    report.check("static tables", features::staticTables);
    checkIf(dynamic, "schema changes", tables::schemaChange);
    checkIf(dynamic, "expiry", tables::expiry);
  }

  private boolean checkIf(boolean isPossible, String name, Report.Step step)
      throws InterruptedException {
    return report.check(
        name, isPossible ? step : () -> Outcome.skip("It needs what has failed above"));
  }
}
