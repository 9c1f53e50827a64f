package io.github.ytbeam.emulator.store;

import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.protocol.yson.YsonText;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The nodes with which a cluster starts, and the accounts and bundles among them. */
public final class SystemTree {
  public static final String BUNDLE = "tablet_cell_bundle";
  static final String ACCOUNT = "account";
  static final String DEFAULT_BUNDLE = "default";

  private static final String WORKING_BUNDLE = "pipelines";

  public static final int REQUESTS_PER_SECOND = 100;
  public static final int REQUEST_QUEUE_SIZE = 100;

  /** A large tree has this many folders of this many nodes each. */
  static final int CROWD = 1100;

  private static final int CELLS = 4;
  private static final String USABLE = "acl=[{action=allow;subjects=[users];permissions=[use]}]";

  private final Cypress cypress;
  private final Quirks quirks;
  private final Node accounts;
  private final Node bundles;

  SystemTree(Cypress cypress, Node root, String clusterName, Quirks quirks) {
    this.cypress = cypress;
    this.quirks = quirks;
    give(root, "account=sys;acl=[{action=allow;subjects=[users];permissions=[read]}]");
    Node home = add(root, "home", "");
    add(
        root,
        "tmp",
        "account=tmp;acl=[{action=allow;subjects=[users];permissions=[read;write;remove]}]");
    String name = YsonText.write(Yson.of(clusterName));
    Node sys =
        add(
            root,
            "sys",
            "cluster_name=%1$s;cluster_connection={cluster_name=%1$s}".formatted(name));
    add(sys, "http_proxies", "");
    add(sys, "rpc_proxies", "");

    accounts = add(sys, "accounts", "");
    add(accounts, "sys", "");
    add(accounts, "tmp", USABLE);
    if (quirks.largeCypress()) {
      add(home, "others", "account=tmp").isCrowded = true;
      give(account("tmp"), "resource_usage={node_count=%d}".formatted(CROWD * CROWD));
    }

    bundles = add(sys, "tablet_cell_bundles", "");
    addBundle(DEFAULT_BUNDLE, quirks.bundles() ? 0 : 1);
    if (quirks.bundles()) {
      addBundle(WORKING_BUNDLE, CELLS);
    }

    String limits =
        "read_request_rate_limit=%1$d;write_request_rate_limit=%1$d;request_queue_size_limit=%2$d"
            .formatted(REQUESTS_PER_SECOND, REQUEST_QUEUE_SIZE);
    Node users = add(sys, "users", "");
    for (User user : List.of(User.ROOT, User.ORDINARY)) {
      add(users, user.name(), quirks.masterLimit() ? limits : "");
    }
  }

  /** Returns the name of a bundle that has cells. */
  public String workingBundle() {
    return quirks.bundles() ? WORKING_BUNDLE : DEFAULT_BUNDLE;
  }

  /** Returns an account. One that a test makes up exists from then on, and anybody may use it. */
  Node account(String name) {
    return find(accounts, name).orElseGet(() -> add(accounts, name, USABLE));
  }

  /** Returns a bundle. Without that quirk, one that a test makes up exists from then on. */
  Node bundle(String name) {
    Optional<Node> found = find(bundles, name);
    if (found.isEmpty() && quirks.bundles()) {
      throw Refusal.of(ErrorCode.RESOLVE_ERROR, "No such tablet cell bundle \"%s\"", name);
    }
    return found.orElseGet(() -> addBundle(name, 1));
  }

  /** Returns the ids of the cells over which a bundle spreads a table's tablets. */
  static List<String> cellsOf(Node bundle) {
    return bundle.committed("tablet_cell_ids").orElseThrow().asList().stream()
        .map(Yson::asString)
        .toList();
  }

  private Node addBundle(String name, int cells) {
    Yson ids = Yson.of(Stream.generate(Ids.CELL::next).limit(cells).map(Yson::of).toList());
    return add(
        bundles,
        name,
        "%s;tablet_cell_count=%d;tablet_cell_ids=%s".formatted(USABLE, cells, YsonText.write(ids)));
  }

  /** Adds a node at once, past every transaction and lock. */
  private Node add(Node parent, String name, String attributes) {
    Node node = cypress.newNode(Node.MAP, parent, name, User.ROOT);
    parent.published.children.put(name, Optional.of(node));
    give(node, attributes);
    return node;
  }

  private static void give(Node node, String attributes) {
    YsonParser.parse("{" + attributes + "}")
        .asMap()
        .forEach((name, value) -> node.published.attributes.put(name, Optional.of(value)));
  }

  private static Optional<Node> find(Node parent, String name) {
    return NodeVersions.PUBLIC.child(parent, name);
  }
}
