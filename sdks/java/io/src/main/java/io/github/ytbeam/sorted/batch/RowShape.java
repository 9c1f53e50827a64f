package io.github.ytbeam.sorted.batch;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.AbstractMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes maps by column name for rows that share their columns, with no table to fill for each. */
final class RowShape {
  private final ImmutableMap<String, Integer> positions;
  private final List<String> names;
  private final boolean holdsDeltas;

  RowShape(List<StoredColumn> columns) {
    names = columns.stream().map(StoredColumn::name).toList();
    positions =
        IntStream.range(0, names.size()).boxed().collect(toImmutableMap(names::get, i -> i));
    holdsDeltas = columns.stream().anyMatch(StoredColumn::holdsDeltas);
  }

  boolean holdsDeltas() {
    return holdsDeltas;
  }

  Map<String, Yson> row(List<Yson> values) {
    return new AbstractMap<>() {
      @Override
      public int size() {
        return values.size();
      }

      @Override
      public @Nullable Yson get(Object name) {
        Integer position = positions.get(name);
        return position == null ? null : values.get(position);
      }

      @Override
      public void forEach(BiConsumer<? super String, ? super Yson> action) {
        for (int i = 0; i < values.size(); i++) {
          action.accept(names.get(i), values.get(i));
        }
      }

      @Override
      public Set<Entry<String, Yson>> entrySet() {
        return Maps.transformValues(positions, values::get).entrySet();
      }
    };
  }
}
