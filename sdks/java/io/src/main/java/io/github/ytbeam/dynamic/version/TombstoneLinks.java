package io.github.ytbeam.dynamic.version;

import static java.util.Objects.requireNonNull;

import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.dynamic.table.DynamicTable;
import io.github.ytbeam.dynamic.table.SideTable;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonText;
import io.github.ytbeam.stored.Versioned;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Ties a table to its tombstone table, through an attribute that moves with the table and is
 * removed with it. No method retries: the caller does.
 *
 * <p>A move gives a table a new object id, so a tombstone table is known by an attribute too.
 */
@Internal
public record TombstoneLinks(YtClient client, VersionSpec spec) {
  private static final String LINK = "ytbeam_tombstones";
  private static final String LABEL = "ytbeam_tombstone_table";

  /**
   * The attribute by which a table finds its tombstones.
   *
   * @param tableId the table that the link was made for
   * @param path where the tombstone table was last seen
   * @param identity the identity in the tombstone table's {@link Label}
   */
  private record Link(String tableId, String path, String identity, String scope) {
    static Link parse(Yson stored) {
      Yson node = Versioned.read(stored, LINK);
      return new Link(
          node.get("table_id").asString(),
          node.get("path").asString(),
          node.get("identity").asString(),
          node.get("scope").asString());
    }

    Yson toYson() {
      return Versioned.EMPTY
          .with("table_id", Yson.of(tableId))
          .with("path", Yson.of(path))
          .with("identity", Yson.of(identity))
          .with("scope", Yson.of(scope));
    }
  }

  /**
   * The attribute by which a tombstone table is recognized after a move.
   *
   * @param identity the tombstone table's object id when it was labelled
   * @param byPathUntilMillis a table created before this time has its tombstones under its path, as
   *     in the first stored format, not its id; 0 if there were no tombstones at the labelling
   */
  private record Label(String identity, long byPathUntilMillis) {
    static Label parse(Yson stored) {
      Yson node = Versioned.read(stored, LABEL);
      return new Label(node.get("identity").asString(), node.get("by_path_until").asLong());
    }

    Yson toYson() {
      return Versioned.EMPTY
          .with("identity", Yson.of(identity))
          .with("by_path_until", Yson.of(byPathUntilMillis));
    }
  }

  /**
   * Returns why the tombstones cannot be used, with remedies. It changes nothing.
   *
   * @param table null if the table does not exist yet, or if each element names its own
   */
  public List<String> problems(
      @Nullable DynamicTable table, @Nullable String tablePath, SideTable.Inspection inspection)
      throws IOException, InterruptedException {
    Optional<Link> link = table == null ? Optional.empty() : linkOf(table);
    try {
      if (table != null && link.isEmpty()) {
        checkFirstScope(table, requireNonNull(tablePath));
      }
      return inspection.problemsWith(
          spec.tombstoneTable(
              client,
              link.isEmpty() ? spec.tombstones() : follow(link.get(), requireNonNull(table))));
    } catch (BrokenLinkException e) {
      return List.of(String.valueOf(e.getMessage()));
    }
  }

  /** Returns a table's tombstones. Creates their table and the link to it, if they are missing. */
  public Tombstones open(DynamicTable table, String tablePath)
      throws IOException, InterruptedException {
    Optional<Link> known = linkOf(table);
    String path = known.isEmpty() ? spec.tombstones() : follow(known.get(), table);
    String byId = "#" + spec.tombstoneTable(client, path).prepare(tablePath);
    Label label = label(byId);
    Link link =
        new Link(
            table.id(),
            path,
            label.identity(),
            known.isEmpty() ? firstScope(table, tablePath, path, label) : known.get().scope());
    Optional<Yson> stored =
        client.updateAttribute(
            table.pathById(),
            LINK,
            present -> {
              Link first = present.map(Link::parse).orElse(link);
              if (!first.identity().equals(label.identity())) {
                throw missing(first, table);
              }
              return Optional.of(
                  new Link(table.id(), path, first.identity(), first.scope()).toYson());
            });
    return new Tombstones(byId, Link.parse(stored.orElseThrow()).scope());
  }

  /** Returns the present path of the tombstone table that a link refers to. */
  private String follow(Link link, DynamicTable table) throws IOException, InterruptedException {
    if (!link.tableId().equals(table.id())
        && client.findAttribute("#" + link.tableId(), "id").isPresent()) {
      throw new BrokenLinkException(
          String.format(
              "The table is a copy of #%s, and would share its tombstones. To go on without any, so that"
                  + " an old change can bring a deleted row back, run: %s",
              link.tableId(), howToUnlink(table)));
    }
    for (String path :
        spec.tombstonesAreNamed()
            ? List.of(spec.tombstones())
            : List.of(link.path(), spec.tombstones())) {
      if (identityOf(path).equals(Optional.of(link.identity()))) {
        return path;
      }
    }
    throw missing(link, table);
  }

  /** Returns the identity in a tombstone table's label, or else the id that the label will get. */
  private Optional<String> identityOf(String path) throws YtException, InterruptedException {
    Optional<Yson> label = client.findAttribute(path, LABEL);
    return label.isPresent()
        ? Optional.of(Label.parse(label.get()).identity())
        : client.findAttribute(path, "id").map(Yson::asString);
  }

  private void checkFirstScope(DynamicTable table, String tablePath)
      throws IOException, InterruptedException {
    String path = spec.tombstones();
    if (client.findAttribute(path, "tablet_state").equals(Optional.of(Yson.of("mounted")))
        && spec.tombstoneTable(client, path).problems().isEmpty()) {
      String byId = "#" + client.findAttribute(path, "id").orElseThrow().asString();
      firstScope(table, tablePath, path, labelOrFirst(byId, client.findAttribute(byId, LABEL)));
    }
  }

  private Label label(String byId) throws IOException, InterruptedException {
    Optional<Yson> stored =
        client.updateAttribute(
            byId, LABEL, present -> Optional.of(labelOrFirst(byId, present).toYson()));
    return Label.parse(stored.orElseThrow());
  }

  private Label labelOrFirst(String byId, Optional<Yson> present)
      throws YtException, InterruptedException {
    if (present.isPresent()) {
      return Label.parse(present.get());
    }
    boolean empty = client.selectRows("key_digest from [" + byId + "] limit 1", Map.of()).isEmpty();
    return new Label(byId.substring(1), empty ? 0 : System.currentTimeMillis());
  }

  private String firstScope(DynamicTable table, String tablePath, String path, Label label)
      throws IOException, InterruptedException {
    Instant created = creationOf(table.pathById());
    if (created.toEpochMilli() >= label.byPathUntilMillis()) {
      return table.pathById();
    }
    // A shared tombstone table is older than most of its tables. A table's own is created after it,
    // so an older one may hold the rows of an earlier table.
    if (path.equals(tablePath + VersionSpec.SUFFIX) && created.isAfter(creationOf(path))) {
      throw new BrokenLinkException(
          String.format(
              "%1$s is newer than its tombstone table, whose rows may be those of an earlier table. If it"
                  + " was rebuilt, run: yt remove '%2$s'. If they are its own, run: yt set '%1$s/@%3$s' '%4$s'",
              tablePath,
              path,
              LINK,
              YsonText.write(new Link(table.id(), path, label.identity(), tablePath).toYson())));
    }
    return tablePath;
  }

  private BrokenLinkException missing(Link link, DynamicTable table) {
    return new BrokenLinkException(
        String.format(
            "The table's deletes are remembered in the tombstone table that was at %s, and this"
                + " write finds none or another. Give its present path to %s. To go on without it, so that"
                + " an old change can bring a deleted row back, run: %s",
            link.path(), OptionName.TOMBSTONE_TABLE.inAnyFrontEnd(), howToUnlink(table)));
  }

  private static String howToUnlink(DynamicTable table) {
    return "yt remove '" + table.pathById() + "/@" + LINK + "'";
  }

  private Optional<Link> linkOf(DynamicTable table) throws YtException, InterruptedException {
    return client.findAttribute(table.pathById(), LINK).map(Link::parse);
  }

  private Instant creationOf(String path) throws YtException, InterruptedException {
    return Instant.parse(
        Yson.of(client.getAttributes(path, List.of("creation_time")))
            .get("creation_time")
            .asString());
  }

  /** Thrown when going on could bring deleted rows back, or drop good ones. No retry helps. */
  private static final class BrokenLinkException extends IOException {

    BrokenLinkException(String message) {
      super(message);
    }
  }
}
