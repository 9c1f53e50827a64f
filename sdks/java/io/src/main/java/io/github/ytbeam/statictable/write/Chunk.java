package io.github.ytbeam.statictable.write;

import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.statictable.table.StaticTable;
import io.github.ytbeam.stored.YsonCoder;
import java.util.List;

/** A temporary table that holds some rows, and is never written again. */
record Chunk(String id, long rows) {
  static long rows(List<Chunk> chunks) {
    return chunks.stream().mapToLong(Chunk::rows).sum();
  }

  static Chunk parse(Yson node) {
    return new Chunk(node.get("id").asString(), node.get("rows").asLong());
  }

  String path() {
    return StaticTable.pathOf(id);
  }

  Yson toYson() {
    return Yson.of(ImmutableMap.of("id", Yson.of(id), "rows", Yson.of(rows)));
  }

  static final class StoredCoder extends YsonCoder<Chunk> {
    private static final long serialVersionUID = 1L;

    @Override
    protected Yson toYson(Chunk chunk) {
      return chunk.toYson();
    }

    @Override
    protected Chunk parse(Yson node) {
      return Chunk.parse(node);
    }
  }
}
