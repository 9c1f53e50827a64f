package io.github.ytbeam.emulator.statictable;

import io.github.ytbeam.emulator.error.Refusal;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The rules by which {@code concatenate} joins the chunks of tables. */
public final class Concatenation {
  private Concatenation() {}

  /** Returns what replaces the destination's contents, or with {@code append} follows them. */
  public static Contents of(List<Contents> sources, Contents destination, boolean append) {
    List<Chunk> chunks = sources.stream().flatMap(source -> source.chunks().stream()).toList();
    StaticSchema schema = destination.schema();
    if (!schema.strong()) {
      Stream<Contents> inputs =
          append ? Stream.concat(Stream.of(destination), sources.stream()) : sources.stream();
      return new Contents(infer(inputs.map(Contents::schema).toList()), chunks);
    }
    try {
      sources.forEach(source -> schema.checkAccepts(source.schema()));
    } catch (Refusal e) {
      throw e.within("Schema of output table is not compatible with schema of an input table");
    }
    return new Contents(schema, schema.isSorted() ? inKeyOrder(chunks, schema) : chunks);
  }

  /** A destination without a schema takes that of its inputs, unsorted, if they all agree. */
  private static StaticSchema infer(List<StaticSchema> inputs) {
    List<StaticSchema> distinct = inputs.stream().map(StaticSchema::stripped).distinct().toList();
    return distinct.size() == 1 && distinct.get(0).strong() ? distinct.get(0) : StaticSchema.WEAK;
  }

  /** The order of the sources does not matter, but their chunks must not overlap. */
  private static List<Chunk> inKeyOrder(List<Chunk> chunks, StaticSchema schema) {
    chunks.forEach(chunk -> schema.checkOrderedLike(chunk.schema()));
    List<Chunk> sorted =
        chunks.stream()
            .sorted(
                Comparator.comparing(Chunk::firstKey, schema::compare)
                    .thenComparing(Chunk::lastKey, schema::compare))
            .toList();
    try {
      for (int i = 1; i < sorted.size(); i++) {
        schema.checkOrder(sorted.get(i - 1).lastKey(), sorted.get(i).firstKey());
      }
    } catch (Refusal e) {
      throw e.within("Chunks ranges are overlapping");
    }
    return sorted;
  }
}
