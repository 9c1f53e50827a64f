package io.github.ytbeam.cli.check;

import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** The folder that holds all that a check creates. */
record Folder(Session session, String path) {
  // The master removes the folder by itself if the check is killed.
  private static final Duration LIFE = Duration.ofHours(1);

  static Folder in(String root, Session session) {
    return new Folder(session, root + "/ytbeam-check-" + UUID.randomUUID());
  }

  void create() throws IOException, InterruptedException {
    Map<String, Yson> attributes =
        Map.of(
            "expiration_time",
            Yson.of(Instant.now().plus(LIFE).truncatedTo(ChronoUnit.SECONDS).toString()));
    session.perform(client -> client.staticTables().createDirectory(path, attributes));
  }

  void remove() throws IOException, InterruptedException {
    session.perform(client -> client.staticTables().remove(path));
  }

  String child(String name) {
    return path + "/" + name;
  }

  /**
   * Creates and mounts a dynamic table, and returns its path. Takes a map fragment in text YSON.
   */
  String table(String name, String attributes) throws IOException, InterruptedException {
    String table = child(name);
    session.perform(
        client ->
            client.createTable(
                table, YsonParser.parse("{dynamic=%true;" + attributes + "}").asMap()));
    mount(table);
    return table;
  }

  void mount(String table) throws IOException, InterruptedException {
    session.perform(client -> client.mountTable(table));
    await(table, "mounted");
  }

  void await(String table, String state) throws IOException, InterruptedException {
    session.perform(
        client -> {
          if (!client.findAttribute(table, "tablet_state").equals(Optional.of(Yson.of(state)))) {
            throw new YtException(
                ErrorCode.INVALID_TABLET_STATE,
                table + " is not yet " + state + "; check the health of its bundle");
          }
        });
  }
}
