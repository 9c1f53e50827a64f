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
      if (report.check("root", cluster::rootFolder)) {
        boolean mayWrite = report.check("permissions", cluster::permissions);
        boolean mayMount = report.check("mounting", cluster::mounting);
        report.check("master's limit", cluster::masterLimit);
        report.check("size of the tree", cluster::treeSize);
        if (mayWrite) {
          inFolder(Folder.in(root, session), mayMount ? connection.transports() : Set.of());
        } else {
          report.check("the features", () -> Outcome.skip("They need the permissions above"));
        }
      }
    }
    if (!connection.transports().isEmpty()) {
      report.conclude(connection.recommended());
    }
  }

  /** Takes the transports over which dynamic tables can be tried, which may be none. */
  private void inFolder(Folder folder, Set<YtTransport> transports) throws InterruptedException {
    Thread onCtrlC = new Thread(() -> removeAtExit(folder));
    Runtime.getRuntime().addShutdownHook(onCtrlC);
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
      remove(folder);
      Runtime.getRuntime().removeShutdownHook(onCtrlC);
    }
  }

  private void remove(Folder folder) throws InterruptedException {
    report.check(
        "clean-up",
        () -> {
          folder.remove();
          return Outcome.ok("The folder is removed");
        });
  }

  private void removeAtExit(Folder folder) {
    try {
      remove(folder);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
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
