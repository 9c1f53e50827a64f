package io.github.ytbeam.emulator.statictable;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.github.ytbeam.emulator.schema.Rowset;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The schema and the rows of a static table, or what one write adds to them. Immutable. */
public final class Contents {
  private final StaticSchema schema;
  private final List<Chunk> chunks;

  Contents(StaticSchema schema, List<Chunk> chunks) {
    this.schema = schema;
    this.chunks = chunks;
  }

  public static Contents empty(StaticSchema schema) {
    return new Contents(schema, List.of());
  }

  public StaticSchema schema() {
    return schema;
  }

  /** Returns the rows chunk by chunk, since each has columns of its own. */
  public List<Rowset> rows() {
    return Lists.transform(chunks, Chunk::rows);
  }

  /** Returns these rows and then the others, under the others' schema. */
  public Contents followedBy(Contents appended) {
    return new Contents(
        appended.schema, Stream.concat(chunks.stream(), appended.chunks.stream()).toList());
  }

  /** Checks that rows keep their schema's order when they come after these. */
  public void checkFollowedBy(Contents appended) {
    if (appended.schema.isSorted() && !chunks.isEmpty() && !appended.chunks.isEmpty()) {
      appended.schema.checkOrder(
          Iterables.getLast(chunks).lastKey(), appended.chunks.get(0).firstKey());
    }
  }

  /** Returns the same rows under a schema that they are sure to fit. */
  public Contents withSchema(StaticSchema changed) {
    if (!chunks.isEmpty()) {
      changed.checkAccepts(schema);
      changed.checkOrderedLike(schema);
    }
    return new Contents(changed, chunks);
  }

  /** Hands over the rows that are still kept, and returns contents that only count them. */
  public Contents discard(Consumer<List<@Nullable Yson>> taker) {
    chunks.stream()
        .filter(chunk -> !chunk.isDiscarded())
        .forEach(chunk -> chunk.rows().rows().forEach(row -> taker.accept(Arrays.asList(row))));
    return new Contents(schema, chunks.stream().map(Chunk::discarded).toList());
  }

  public Map<String, Yson> attributes() {
    Yson weight = Yson.of(chunks.stream().mapToLong(Chunk::weight).sum());
    Yson keys = Yson.of(schema.keyNames().stream().map(Yson::of).toList());
    Map<String, Yson> attributes = new LinkedHashMap<>();
    attributes.put("schema", schema.attribute());
    attributes.put("schema_mode", Yson.of(schema.strong() ? "strong" : "weak"));
    attributes.put("sorted", Yson.of(schema.isSorted()));
    attributes.put("key_columns", keys);
    if (schema.isSorted()) {
      attributes.put("sorted_by", keys);
    }
    attributes.put("row_count", Yson.of(chunks.stream().mapToLong(Chunk::rowCount).sum()));
    attributes.put("chunk_count", Yson.of(chunks.size()));
    attributes.put("data_weight", weight);
    attributes.put("uncompressed_data_size", weight);
    attributes.put("compressed_data_size", weight);
    return attributes;
  }

  List<Chunk> chunks() {
    return chunks;
  }
}
