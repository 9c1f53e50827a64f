package io.github.ytbeam.cli.check;

import com.google.common.collect.Iterables;
import io.github.ytbeam.cli.check.Report.Outcome;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.launch.Permissions;
import io.github.ytbeam.launch.Problem;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.protocol.yson.Yson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Looks at what the cluster allows the user below a root, and at the limits that it sets. */
record ClusterChecks(Session session, String root) {
  private static final String PURPOSE = "for new tables";
  private static final int LARGE_NODE_COUNT = 100_000;
  private static final int BUNDLES_TO_SUGGEST = 20;

  Outcome rootFolder() throws IOException, InterruptedException {
    Optional<Yson> type = session.ask(client -> client.findAttribute(root, "type"));
    if (type.isEmpty()) {
      return Outcome.failure(root + " does not exist; name a folder that does with --root");
    }
    return type.get().equals(Yson.of("map_node"))
        ? Outcome.ok(root + " is a folder")
        : Outcome.failure(root + " is a " + type.get().asString() + "; name a folder with --root");
  }

  Outcome permissions() throws IOException, InterruptedException {
    List<String> missing = toCreateTables();
    return missing.isEmpty()
        ? Outcome.ok("The user may create, write and remove tables in " + root)
        : Outcome.failure("Tables cannot be made" + Problem.list(missing));
  }

  Outcome mounting() throws IOException, InterruptedException {
    List<String> reported = toCreateTables();
    List<String> problems =
        session.ask(
            client ->
                Permissions.of(client).toCreateDynamicTable(root + "/table", Map.of(), PURPOSE));
    problems.removeAll(reported);
    if (problems.isEmpty()) {
      return reported.isEmpty()
          ? Outcome.ok("The user may mount tables there, in a bundle that has cells")
          : Outcome.skip("The bundle can be checked once the user may create tables");
    }
    if (problems.stream().anyMatch(problem -> problem.contains("bundle"))) {
      problems.add(
          "The bundles with cells that the user may use are "
              + session.ask(ClusterChecks::usableBundles));
    }
    return Outcome.failure("Tables cannot be mounted" + Problem.list(problems));
  }

  Outcome masterLimit() throws IOException, InterruptedException {
    Optional<Yson> limit =
        session.ask(
            client ->
                readable(
                    client,
                    "//sys/users/" + RichPath.escape(client.administration().currentUser()),
                    "read_request_rate_limit"));
    return limit.isEmpty() || limit.get().isEntity()
        ? Outcome.ok("The user has no limit on requests, or may not read it")
        : Outcome.note(
            "The master serves the user "
                + limit.get().asLong()
                + " reads a second. Each worker takes one for each table when it starts, and then asks the master's cache if the cluster has one");
  }

  Outcome treeSize() throws IOException, InterruptedException {
    String account =
        session.ask(client -> client.findAttribute(root, "account")).orElseThrow().asString();
    long nodes =
        session
            .ask(
                client ->
                    readable(
                        client,
                        "//sys/accounts/" + RichPath.escape(account),
                        "resource_usage/node_count"))
            .map(Yson::asLong)
            .orElse(0L);
    return nodes < LARGE_NODE_COUNT
        ? Outcome.ok(
            "The account \"" + account + "\" has few nodes, or the user may not count them")
        : Outcome.note(
            String.format(
                Locale.ROOT,
                "The tree is large: the account \"%s\" has %,d nodes. ytbeam fetches no subtree, but a static write needs some quota of nodes",
                account,
                nodes));
  }

  private List<String> toCreateTables() throws IOException, InterruptedException {
    return session.ask(
        client -> Permissions.of(client).toCreateTemporaryTable(root + "/table", PURPOSE));
  }

  private static List<String> usableBundles(YtClient client)
      throws YtException, InterruptedException {
    Permissions permissions = Permissions.of(client);
    List<String> usable = new ArrayList<>();
    for (Yson name :
        Iterables.limit(
            client.staticTables().list("//sys/tablet_cell_bundles", List.of("tablet_cell_count")),
            BUNDLES_TO_SUGGEST)) {
      if (name.attributes().getOrDefault("tablet_cell_count", Yson.of(0)).asLong() > 0
          && permissions
              .onNode("//sys/tablet_cell_bundles/" + RichPath.escape(name.asString()), "", "use")
              .isEmpty()) {
        usable.add(name.asString());
      }
    }
    return usable;
  }

  /** Returns nothing for an attribute that is missing, or that the user may not read. */
  private static Optional<Yson> readable(YtClient client, String path, String attribute)
      throws YtException, InterruptedException {
    try {
      return client.findAttribute(path, attribute);
    } catch (YtException e) {
      if (e.error().contains(ErrorCode.AUTHORIZATION_ERROR)) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
