package io.github.ytbeam.batch;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Describes the columns that a block's rows use. Every block carries one, so with small bundles the
 * headers are most of what is shuffled.
 *
 * <p>A header is a stored format, and a run of binary YSON nodes. It begins with the list of its
 * columns' distinct kinds, each {@code [type; is key]}, with the aggregate's name added for deltas.
 * A type is its {@code type_v3}, except that an optional one is a list of its item alone. Then come
 * each column's index, its name and its kind's position.
 */
final class BlockHeader {
  private static final int MAX_CACHED_COLUMNS = 100_000;

  // Most blocks have the same header, and making or parsing it costs more than a small block's
  // rows.
  private static final LoadingCache<List<StoredColumn>, byte[]> ENCODED =
      CacheBuilder.newBuilder()
          .maximumWeight(MAX_CACHED_COLUMNS)
          .weigher((List<StoredColumn> columns, byte[] header) -> columns.size())
          .build(CacheLoader.from(BlockHeader::write));
  private static final LoadingCache<ByteBuffer, List<StoredColumn>> DECODED =
      CacheBuilder.newBuilder()
          .maximumWeight(MAX_CACHED_COLUMNS)
          .weigher((ByteBuffer header, List<StoredColumn> columns) -> columns.size())
          .build(CacheLoader.from(header -> read(header.array())));

  private BlockHeader() {}

  static byte[] encode(List<StoredColumn> columns) {
    return ENCODED.getUnchecked(columns);
  }

  static List<StoredColumn> decode(byte[] header) {
    return DECODED.getUnchecked(ByteBuffer.wrap(header));
  }

  /**
   * Converts a header of version 1, which lists {@code [index; name; is key; type_v3; aggregate]}.
   */
  static byte[] fromVersion1(Yson header) {
    return encode(
        header.asList().stream()
            .map(Yson::asList)
            .map(
                parts ->
                    new StoredColumn(
                        Math.toIntExact(parts.get(0).asLong()),
                        parts.get(1).asString(),
                        ColumnType.parse(parts.get(3)),
                        parts.get(2).asBoolean(),
                        parts.size() > 4 ? parts.get(4).asString() : null))
            .toList());
  }

  private static byte[] write(List<StoredColumn> columns) {
    List<Yson> kinds = columns.stream().map(BlockHeader::kindOf).distinct().toList();
    YsonBinary out = new YsonBinary().node(Yson.of(kinds));
    for (StoredColumn column : columns) {
      out.int64(column.index()).text(column.name()).int64(kinds.indexOf(kindOf(column)));
    }
    return out.toByteArray();
  }

  private static Yson kindOf(StoredColumn column) {
    Yson type =
        column.type() instanceof ColumnType.OptionalType optional
            ? Yson.of(List.of(optional.item().toYson()))
            : column.type().toYson();
    Yson isKey = Yson.of(column.isKey());
    String foldedBy = column.foldedBy();
    return Yson.of(
        foldedBy == null ? List.of(type, isKey) : List.of(type, isKey, Yson.of(foldedBy)));
  }

  private static List<StoredColumn> read(byte[] header) {
    YsonParser in = new YsonParser(header);
    List<Yson> kinds = in.readNode().asList();
    List<StoredColumn> columns = new ArrayList<>();
    while (!in.atEnd()) {
      int index = Math.toIntExact(in.readLong());
      String name = in.readNode().asString();
      List<Yson> kind = kinds.get(Math.toIntExact(in.readLong())).asList();
      ColumnType type =
          kind.get(0) instanceof Yson.ListNode optional
              ? new ColumnType.OptionalType(ColumnType.parse(optional.items().get(0)))
              : ColumnType.parse(kind.get(0));
      columns.add(
          new StoredColumn(
              index,
              name,
              type,
              kind.get(1).asBoolean(),
              kind.size() > 2 ? kind.get(2).asString() : null));
    }
    return List.copyOf(columns);
  }
}
