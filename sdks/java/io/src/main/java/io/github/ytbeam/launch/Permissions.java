package io.github.ytbeam.launch;

import io.github.ytbeam.client.StaticTables;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonText;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.beam.sdk.annotations.Internal;

/**
 * Finds the permissions that the token's user lacks, each with the command that grants it. No
 * method retries or leaves anything behind.
 */
@Internal
public record Permissions(YtClient client, String user) {
  /** The attribute that names a table's tablet cell bundle, or a folder's default for it. */
  public static final String BUNDLE = "tablet_cell_bundle";

  private static final Pattern LAST_STEP =
      Pattern.compile("(?s)(?<=.)(?<!\\\\)/(?:[^/\\\\]|\\\\.)++$");
  private static final Duration TRIAL_TIMEOUT = Duration.ofSeconds(30);

  public static Permissions of(YtClient client) throws YtException, InterruptedException {
    return new Permissions(client, client.administration().currentUser());
  }

  /** Describes the permission whose lack the server has reported, if the error tells which. */
  public static Optional<String> missingIn(YtError error) {
    return error
        .tree()
        .filter(each -> each.code() == ErrorCode.AUTHORIZATION_ERROR.number())
        .map(YtError::attributes)
        .filter(
            attributes ->
                attributes.keySet().containsAll(List.of("user", "permission", "object_id"))
                    && !attributes.containsKey("object_column"))
        .findFirst()
        .map(Yson::of)
        .map(
            denial -> {
              Yson permission = denial.get("permission");
              return lack(
                  denial.get("user").asString(),
                  (permission instanceof Yson.ListNode list ? list.items().get(0) : permission)
                      .asString(),
                  "#" + denial.get("object_id").asString(),
                  "",
                  Optional.ofNullable(denial.asMap().get("denied_by"))
                      .map(id -> "#" + id.asString()));
            });
  }

  /** Returns what the user lacks on a node that exists. The purpose is like "to write rows". */
  public List<String> onNode(String path, String purpose, String... permissions)
      throws YtException, InterruptedException {
    return check(client.staticTables(), path, path, purpose, permissions);
  }

  /** Returns why the user could not mount a table that exists. */
  public List<String> toMount(String table, String purpose)
      throws YtException, InterruptedException {
    List<String> problems = onNode(table, purpose, "mount");
    problems.addAll(onBundleOf(client.staticTables(), table, table, purpose));
    return problems;
  }

  /**
   * Returns why the user could not create a dynamic table, mount it, and then read and write it.
   *
   * @param placement those of the table's attributes that name its bundle and its account
   */
  public List<String> toCreateDynamicTable(String path, Map<String, Yson> placement, String purpose)
      throws YtException, InterruptedException {
    return onNewTable(path, placement, /* checksBundle= */ true, purpose, "read", "write", "mount");
  }

  /** Like {@link #toCreateDynamicTable}, for a table whose bundle is checked elsewhere. */
  public List<String> toCreateMountableTable(String path, String purpose)
      throws YtException, InterruptedException {
    return onNewTable(path, Map.of(), /* checksBundle= */ false, purpose, "read", "write", "mount");
  }

  /** Returns why the user could not create a static table, and then read and write it. */
  public List<String> toCreateStaticTable(String path, String purpose)
      throws YtException, InterruptedException {
    return onNewTable(path, Map.of(), /* checksBundle= */ false, purpose, "read", "write");
  }

  /** Like {@link #toCreateStaticTable}, for a table that is also to expire or be removed. */
  public List<String> toCreateTemporaryTable(String path, String purpose)
      throws YtException, InterruptedException {
    return onNewTable(
        path, Map.of(), /* checksBundle= */ false, purpose, "read", "write", "remove");
  }

  // An ACL can speak of owners or of descendants alone, and a bundle is inherited. So only a table
  // that exists shows what holds for it, and one is made in a transaction that is never committed.
  private List<String> onNewTable(
      String path,
      Map<String, Yson> placement,
      boolean checksBundle,
      String purpose,
      String... permissions)
      throws YtException, InterruptedException {
    StaticTables outside = client.staticTables();
    String folder = nearestAncestorOf(path);
    StaticTables trial =
        outside.in(outside.startTransaction("ytbeam: check permissions", TRIAL_TIMEOUT));
    try {
      String table = "#" + trial.createTable(folder + "/ytbeam-" + UUID.randomUUID(), placement);
      List<String> problems = check(trial, table, folder, purpose, permissions);
      if (checksBundle) {
        problems.addAll(onBundleOf(trial, table, folder, purpose));
      }
      return problems;
    } catch (YtException e) {
      if (!e.error().contains(ErrorCode.AUTHORIZATION_ERROR)) {
        throw e;
      }
      List<String> problems = onNode(folder, purpose, permissions);
      String account =
          Yson.of(placement)
              .getOrDefault("account", attribute(outside, folder, "account"))
              .asString();
      problems.addAll(onNode("//sys/accounts/" + RichPath.escape(account), purpose, "use"));
      if (problems.isEmpty()) {
        throw e;
      }
      return problems;
    } finally {
      trial.abortTransaction();
    }
  }

  private List<String> onBundleOf(StaticTables calls, String table, String shown, String purpose)
      throws YtException, InterruptedException {
    String name = attribute(calls, table, BUNDLE).asString();
    String bundle = "//sys/tablet_cell_bundles/" + RichPath.escape(name);
    List<String> problems = onNode(bundle, purpose, "use");
    // A user who may use a bundle need not be able to read it. The mount will then tell.
    if (onNode(bundle, purpose, "read").isEmpty()
        && attribute(client.staticTables(), bundle, "tablet_cell_count").asLong() == 0) {
      problems.add(
          String.format(
              "The bundle \"%s\" has no cells, and is needed %s; choose another with: yt set %s NAME",
              name, purpose, quoted(shown + "/@" + BUNDLE)));
    }
    return problems;
  }

  private List<String> check(
      StaticTables calls, String path, String grantOn, String purpose, String... permissions)
      throws YtException, InterruptedException {
    List<String> problems = new ArrayList<>();
    for (String permission : permissions) {
      StaticTables.Verdict verdict = calls.checkPermission(user, permission, path);
      if (!verdict.isAllowed()) {
        problems.add(lack(user, permission, grantOn, " " + purpose, verdict.deniedBy()));
      }
    }
    return problems;
  }

  private String nearestAncestorOf(String path) throws YtException, InterruptedException {
    String ancestor = path;
    do {
      ancestor = LAST_STEP.matcher(ancestor).replaceFirst("");
    } while (LAST_STEP.matcher(ancestor).find()
        && client.findAttribute(ancestor, "type").isEmpty());
    return ancestor;
  }

  private static Yson attribute(StaticTables calls, String path, String name)
      throws YtException, InterruptedException {
    return calls
        .findAttribute(path, name)
        .orElseThrow(
            () -> new YtException(ErrorCode.RESOLVE_ERROR, path + " has no attribute " + name));
  }

  private static String lack(
      String user, String permission, String path, String purpose, Optional<String> deniedBy) {
    String entry =
        "{action=allow;subjects=[%s];permissions=[%s]}"
            .formatted(YsonText.write(Yson.of(user)), permission);
    return String.format(
        "The user \"%s\" lacks the permission %s on %s%s. %s",
        user,
        permission,
        path,
        purpose,
        deniedBy
            .map(
                object ->
                    "An entry of the ACL of "
                        + object
                        + " denies it, and an administrator must remove that")
            .orElse(
                "An administrator can grant it with: yt set "
                    + quoted(path + "/@acl/end")
                    + " "
                    + quoted(entry)));
  }

  private static String quoted(String word) {
    return "'" + word.replace("'", "'\\''") + "'";
  }
}
