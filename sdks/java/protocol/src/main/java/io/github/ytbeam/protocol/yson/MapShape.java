package io.github.ytbeam.protocol.yson;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import java.util.AbstractMap;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The keys that many maps have in common, in order. Such a map is only its values, with no hash
 * table to fill and no keys to encode.
 */
public final class MapShape {
  private final List<String> keys;
  private final ImmutableMap<String, Integer> positions;
  private final byte[][] prefixes;
  private final int bytesAroundValues;

  public MapShape(Collection<String> distinctKeys) {
    keys = List.copyOf(distinctKeys);
    positions = IntStream.range(0, keys.size()).boxed().collect(toImmutableMap(keys::get, i -> i));
    prefixes =
        keys.stream()
            .map(key -> new YsonBinary().text(key).put('=').toByteArray())
            .toArray(byte[][]::new);
    bytesAroundValues =
        "{}".length()
            + Arrays.stream(prefixes).mapToInt(prefix -> prefix.length + ";".length()).sum();
  }

  /** Returns the map that has these values, one for each key. */
  public Yson of(List<Yson> values) {
    checkArgument(values.size() == keys.size(), "There must be a value for each key");
    return Yson.of(new Entries(values));
  }

  /** Returns a row's size in binary YSON if it is a map of {@link PackedValues}, and else -1. */
  public static int packedBytes(Yson row) {
    return row instanceof Yson.MapNode map && map.entries() instanceof Entries shaped
        ? shaped.packedBytes()
        : -1;
  }

  int size() {
    return keys.size();
  }

  /** Returns what stands before a value in binary YSON: its key and an equals sign. */
  byte[] prefix(int position) {
    return prefixes[position];
  }

  /** A read-only map of this shape. */
  final class Entries extends AbstractMap<String, Yson> {
    private final List<Yson> values;

    private Entries(List<Yson> values) {
      this.values = values;
    }

    void writeTo(YsonBinary out) {
      if (values instanceof PackedValues packed) {
        packed.copyEntriesTo(out, prefixes);
        return;
      }
      for (int i = 0; i < prefixes.length; i++) {
        out.put(prefixes[i]).node(values.get(i)).put(';');
      }
    }

    private int packedBytes() {
      return values instanceof PackedValues packed ? bytesAroundValues + packed.bytes() : -1;
    }

    @Override
    public int size() {
      return values.size();
    }

    @Override
    public @Nullable Yson get(Object key) {
      Integer position = positions.get(key);
      return position == null ? null : values.get(position);
    }

    @Override
    public void forEach(BiConsumer<? super String, ? super Yson> action) {
      for (int i = 0; i < values.size(); i++) {
        action.accept(keys.get(i), values.get(i));
      }
    }

    @Override
    public Set<Map.Entry<String, Yson>> entrySet() {
      return Maps.transformValues(positions, values::get).entrySet();
    }
  }
}
