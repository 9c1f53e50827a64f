package io.github.ytbeam.statictable.read;

import static java.util.Comparator.comparing;

import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.launch.Permissions;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.protocol.yson.Yson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.joda.time.Instant;

/** A node of a watched directory. */
record Child(String name, Version version, Instant created, String kind) {
  private static final String STATIC_TABLE = "static table";
  private static final String DYNAMIC_TABLE = "dynamic table";

  /**
   * Returns a directory's nodes, oldest first. One that the user may not read is left out if its
   * name is not wanted, and otherwise is an error until somebody grants the permission.
   */
  static List<Child> listOf(NodeClient directory, Pattern wanted)
      throws IOException, InterruptedException {
    List<String> attributes = List.of("id", "type", "dynamic", "content_revision", "creation_time");
    return directory.ask(
        yt -> {
          List<Child> children = new ArrayList<>();
          for (Yson name : yt.staticTables().list(directory.path(), attributes)) {
            if (!name.attributes().isEmpty()) {
              children.add(parse(name));
            } else if (wanted.matcher(name.asString()).matches()) {
              String path = directory.path() + "/" + RichPath.escape(name.asString());
              List<String> missing =
                  Permissions.of(yt).onNode(path, "to watch its directory", "read");
              throw new YtException(
                  ErrorCode.AUTHORIZATION_ERROR,
                  "Cannot read "
                      + path
                      + "; leave it out with "
                      + OptionName.NAME_FILTER.inAnyFrontEnd()
                      + ", or allow it. "
                      + String.join(". ", missing));
            }
          }
          children.sort(comparing(Child::created).thenComparing(Child::name));
          return children;
        });
  }

  boolean isStaticTable() {
    return kind.equals(STATIC_TABLE);
  }

  /** Returns whether a user may expect rows from this node, although it is no static table. */
  boolean resemblesTable() {
    return kind.equals(DYNAMIC_TABLE) || kind.equals("link");
  }

  private static Child parse(Yson name) {
    Yson node = Yson.of(name.attributes());
    String kind = node.get("type").asString();
    if (kind.equals("table")) {
      kind = node.get("dynamic").asBoolean() ? DYNAMIC_TABLE : STATIC_TABLE;
    }
    return new Child(
        name.asString(),
        Version.parse(node),
        Instant.parse(node.get("creation_time").asString()),
        kind);
  }
}
