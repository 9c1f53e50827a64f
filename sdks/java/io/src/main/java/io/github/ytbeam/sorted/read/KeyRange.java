package io.github.ytbeam.sorted.read;

import com.google.common.collect.Comparators;
import io.github.ytbeam.protocol.key.Pivots;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.source.QueryText;
import io.github.ytbeam.stored.YsonCoder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.beam.sdk.annotations.Internal;

/** The keys between two bounds. */
@Internal
public record KeyRange(Bound from, Bound to) {
  public static final KeyRange ALL = new KeyRange(Bound.START, Bound.END);

  public static List<KeyRange> ofTablets(Pivots pivots) {
    List<Bound> starts = pivots.keys().stream().map(Bound::before).toList();
    return IntStream.range(0, starts.size())
        .mapToObj(
            i -> new KeyRange(starts.get(i), i + 1 < starts.size() ? starts.get(i + 1) : Bound.END))
        .toList();
  }

  public boolean isEmpty() {
    return !from.isBelow(to);
  }

  /** Returns whether the range holds a key, which must be whole and not a prefix. */
  public boolean contains(List<Yson> key) {
    return from.isBelow(Bound.after(key)) && Bound.before(key).isBelow(to);
  }

  public KeyRange startingAt(Bound start) {
    return new KeyRange(start, to);
  }

  public KeyRange endingAt(Bound end) {
    return new KeyRange(from, end);
  }

  public KeyRange intersect(KeyRange other) {
    return new KeyRange(Comparators.max(from, other.from), Comparators.min(to, other.to));
  }

  /** Adds to a query the condition that the values of some columns lie in this range. */
  public QueryText restrict(QueryText query, List<String> columns) {
    limitsIn(query, columns).forEach(query::and);
    return query;
  }

  /** Adds to a query the condition that a column's value lies in any of some ranges. */
  public static void restrictToAny(QueryText query, String column, List<KeyRange> ranges) {
    List<String> alternatives = new ArrayList<>();
    for (KeyRange range : ranges) {
      List<String> limits = range.limitsIn(query, List.of(column));
      alternatives.add(limits.isEmpty() ? "true" : String.join(" and ", limits));
    }
    query.and(alternatives.isEmpty() ? "false" : String.join(" or ", alternatives));
  }

  private List<String> limitsIn(QueryText query, List<String> columns) {
    if (from.equals(Bound.before(to.prefix())) && to.after() && !equals(ALL)) {
      // Only an equality lets the server work out a hash column, and so skip the other tablets.
      return List.of(query.comparison(columns, "=", from.prefix()));
    }
    List<String> limits = new ArrayList<>();
    if (!from.equals(Bound.START)) {
      limits.add(query.comparison(columns, from.after() ? ">" : ">=", from.prefix()));
    }
    if (!to.equals(Bound.END)) {
      limits.add(query.comparison(columns, to.after() ? "<=" : "<", to.prefix()));
    }
    return limits;
  }

  Yson toYson() {
    return Yson.of(List.of(from.toYson(), to.toYson()));
  }

  static KeyRange parse(Yson stored) {
    return new KeyRange(Bound.parse(stored.asList().get(0)), Bound.parse(stored.asList().get(1)));
  }

  public static final class StoredCoder extends YsonCoder<KeyRange> {
    private static final long serialVersionUID = 1L;

    @Override
    protected Yson toYson(KeyRange range) {
      return range.toYson();
    }

    @Override
    protected KeyRange parse(Yson node) {
      return KeyRange.parse(node);
    }
  }
}
