package io.github.ytbeam.emulator.query;

import io.github.ytbeam.protocol.key.KeyOrder;
import io.github.ytbeam.protocol.query.Expression;
import io.github.ytbeam.protocol.query.Expression.Call;
import io.github.ytbeam.protocol.query.Expression.Literal;
import io.github.ytbeam.protocol.query.Expression.Reference;
import io.github.ytbeam.protocol.query.Scope;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The values of one column that a condition may let pass. It errs on the wide side.
 *
 * @param least inclusive, or null if there is no limit
 * @param greatest the same
 */
public record ValueSpan(@Nullable Yson least, @Nullable Yson greatest) {
  public static final ValueSpan ALL = new ValueSpan(null, null);

  private static final Comparator<Yson> ORDER = KeyOrder::compareValues;

  static ValueSpan of(Column column, Expression condition) {
    if (!(condition instanceof Call call)) {
      return ALL;
    }
    Stream<ValueSpan> parts = call.arguments().stream().map(part -> of(column, part));
    return switch (call.function()) {
      case "and" -> parts.reduce(ALL, ValueSpan::intersect);
      case "or" -> parts.reduce(ValueSpan::cover).orElse(ALL);
      case "=" -> new ValueSpan(comparedWith(column, call), comparedWith(column, call));
      case ">", ">=" -> new ValueSpan(comparedWith(column, call), null);
      case "<", "<=" -> new ValueSpan(null, comparedWith(column, call));
      default -> ALL;
    };
  }

  public boolean startsAbove(Yson value) {
    return least != null && ORDER.compare(value, least) < 0;
  }

  public boolean endsBelow(Yson value) {
    return greatest != null && ORDER.compare(value, greatest) > 0;
  }

  private static @Nullable Yson comparedWith(Column column, Call comparison) {
    if (!comparison.arguments().get(0).equals(new Reference(column.name()))
        || !(comparison.arguments().get(1) instanceof Literal)) {
      return null;
    }
    return new Scope(Map.of(), unbound -> Optional.empty())
        .resolve(comparison.arguments().get(1))
        .compileAs(Set.of(column.type().valueType()))
        .evaluate(new Yson[0]);
  }

  private ValueSpan intersect(ValueSpan other) {
    return new ValueSpan(
        least == null || other.startsAbove(least) ? other.least : least,
        greatest == null || other.endsBelow(greatest) ? other.greatest : greatest);
  }

  private ValueSpan cover(ValueSpan other) {
    return new ValueSpan(
        least == null || other.startsAbove(least) ? least : other.least,
        greatest == null || other.endsBelow(greatest) ? greatest : other.greatest);
  }
}
