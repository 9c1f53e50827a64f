package io.github.ytbeam.batch;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.annotations.Internal;

/** Numbers values in the order in which they are first seen, so that a row can hold the number. */
@Internal
public final class Dictionary<T> {
  private final Map<T, Integer> indexes = new HashMap<>();
  private final List<T> values = new ArrayList<>();

  public int indexOf(T value) {
    // Neighbouring rows mostly have the same value, which then needs no hashing.
    if (!values.isEmpty() && Iterables.getLast(values).equals(value)) {
      return values.size() - 1;
    }
    return indexes.computeIfAbsent(
        value,
        absent -> {
          values.add(value);
          return values.size() - 1;
        });
  }

  public T get(long index) {
    return values.get(Math.toIntExact(index));
  }

  List<T> values() {
    return Collections.unmodifiableList(values);
  }
}
