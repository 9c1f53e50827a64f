package io.github.ytbeam.changes;

/**
 * Keeps YTsaurus tables equal to those of a PostgreSQL database, from Debezium's change events.
 *
 * <pre>{@code
 * records.apply(YtChangesIO.fromDebezium().withConnection(yt).to("//home/replica"));
 * }</pre>
 *
 * <p>Each source table becomes the sorted dynamic table {@code root/schema/table}, which is created
 * and evolved as its events require. Events may come in any order, more than once, and through
 * several jobs. They are ordered by their positions in their topics, which each row keeps in five
 * columns whose names begin with an underscore.
 *
 * <p>Debezium must write JSON with schemas, with the converter's {@code
 * replace.null.with.default=false}, and with {@code skipped.operations=none}. Its topics must not
 * be compacted. An event that cannot be applied exactly is a bad row.
 */
public final class YtChangesIO {
  private YtChangesIO() {}

  /** Returns a write that needs at least {@link YtDebeziumWrite#to}. */
  public static YtDebeziumWrite fromDebezium() {
    return new YtDebeziumWrite();
  }
}
