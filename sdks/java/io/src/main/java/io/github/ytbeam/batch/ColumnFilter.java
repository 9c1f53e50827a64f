package io.github.ytbeam.batch;

import com.google.common.collect.ImmutableSet;
import java.io.Serializable;

/**
 * The fields to write.
 *
 * @param names empty for all of them
 */
public record ColumnFilter(ImmutableSet<String> names) implements Serializable {
  public static final ColumnFilter ALL = new ColumnFilter(ImmutableSet.of());

  public boolean includes(String name) {
    return names.isEmpty() || names.contains(name);
  }
}
