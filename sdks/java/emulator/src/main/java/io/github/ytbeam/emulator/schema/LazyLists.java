package io.github.ytbeam.emulator.schema;

import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;

/** Lists whose items are made on access, so that millions of rows can stay in their stored form. */
public final class LazyLists {
  private LazyLists() {}

  public static <T> List<T> of(int size, IntFunction<T> item) {
    return new AbstractList<>() {
      @Override
      public T get(int index) {
        return item.apply(Objects.checkIndex(index, size));
      }

      @Override
      public int size() {
        return size;
      }
    };
  }

  public static <T> List<T> concat(List<List<T>> lists) {
    List<List<T>> parts = lists.stream().filter(part -> !part.isEmpty()).toList();
    int[] starts = new int[parts.size() + 1];
    for (int i = 0; i < parts.size(); i++) {
      starts[i + 1] = starts[i] + parts.get(i).size();
    }
    return of(
        starts[parts.size()],
        index -> {
          int found = Arrays.binarySearch(starts, index);
          int part = found >= 0 ? found : -found - 2;
          return parts.get(part).get(index - starts[part]);
        });
  }
}
