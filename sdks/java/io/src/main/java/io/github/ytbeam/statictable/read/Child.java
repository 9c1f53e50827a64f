package io.github.ytbeam.statictable.read;

import static java.util.Comparator.comparing;

import io.github.ytbeam.protocol.yson.Yson;
import java.io.IOException;
import java.util.List;
import org.joda.time.Instant;

/** A node of a watched directory. */
record Child(String name, Version version, Instant created, String kind) {
  private static final String STATIC_TABLE = "static table";
  private static final String DYNAMIC_TABLE = "dynamic table";

  /** Returns a directory's nodes, oldest first. */
  static List<Child> listOf(NodeClient directory) throws IOException, InterruptedException {
    List<String> attributes = List.of("id", "type", "dynamic", "content_revision", "creation_time");
    return directory.ask(yt -> yt.staticTables().list(directory.path(), attributes)).stream()
        .map(Child::parse)
        .sorted(comparing(Child::created).thenComparing(Child::name))
        .toList();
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
