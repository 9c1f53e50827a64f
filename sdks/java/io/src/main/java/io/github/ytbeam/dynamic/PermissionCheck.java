package io.github.ytbeam.dynamic;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.dynamic.table.DynamicTable;
import io.github.ytbeam.dynamic.table.SideTable;
import io.github.ytbeam.dynamic.write.Target;
import io.github.ytbeam.launch.Permissions;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the permissions that a write lacks, for its table and for the side tables beside it. */
final class PermissionCheck {
  private final Target target;
  private final Permissions permissions;
  private final @Nullable DynamicTable table;

  /** The table is null if it is yet to be created, or if each element names its own. */
  PermissionCheck(Target target, YtClient client, @Nullable DynamicTable table)
      throws YtException, InterruptedException {
    this.target = target;
    this.permissions = Permissions.of(client);
    this.table = table;
  }

  List<String> ofTable(boolean evolvesSchema) throws YtException, InterruptedException {
    String path = target.onlyPath();
    if (path == null) {
      return List.of();
    }
    if (table == null) {
      Map<String, Yson> definition = YsonParser.parse(requireNonNull(target.definition())).asMap();
      return permissions.toCreateDynamicTable(
          path,
          Maps.filterKeys(definition, Set.of(Permissions.BUNDLE, "account")::contains),
          "for the new table");
    }
    List<String> problems = permissions.onNode(path, "to write rows", "write");
    if (evolvesSchema) {
      problems.addAll(permissions.toMount(path, "to change the table's schema"));
    } else if (target.definition() != null
        && table.awaitsMount()
        && table.tabletState().equals("unmounted")) {
      problems.addAll(permissions.toMount(path, "to mount the table"));
    }
    return problems;
  }

  /** Returns why a side table is unfit or, if it is not, the permissions that it lacks. */
  List<String> ofSideTable(SideTable side) throws YtException, InterruptedException {
    List<String> problems = side.problems();
    if (!problems.isEmpty()) {
      return problems;
    }
    String path = target.onlyPath();
    return side.missingPermissions(
        permissions, path, /* neighbourIsNew= */ path != null && table == null);
  }
}
