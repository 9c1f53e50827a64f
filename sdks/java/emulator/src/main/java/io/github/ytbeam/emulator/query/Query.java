package io.github.ytbeam.emulator.query;

import static io.github.ytbeam.emulator.error.Refusal.check;

import io.github.ytbeam.protocol.query.Expression;
import io.github.ytbeam.protocol.query.Expression.Call;
import io.github.ytbeam.protocol.query.Expression.Literal;
import io.github.ytbeam.protocol.query.Expression.Reference;
import io.github.ytbeam.protocol.query.ExpressionParser;
import io.github.ytbeam.protocol.query.Tokens;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * A parsed query over one table.
 *
 * @param columns what is selected; empty for {@code *}
 */
public record Query(
    List<Named> columns,
    String table,
    Expression where,
    List<Named> groupBy,
    Expression having,
    List<Ordering> orderBy,
    long offset,
    long limit) {
  private static final Literal ALWAYS = new Literal(Yson.of(true));

  /** An expression under its alias, or else under its own text. */
  public record Named(String name, Expression expression) {}

  /** One item of {@code ORDER BY}. */
  public record Ordering(Expression expression, boolean descending) {}

  public static Query parse(String text, Map<String, Yson> placeholders) {
    Tokens tokens = new Tokens(text, placeholders);
    tokens.accept("select");
    List<Named> columns = tokens.accept("*") ? List.of() : list(tokens, Query::named);
    tokens.expect("from");
    String table = tokens.identifier();
    Expression where = tokens.accept("where") ? ExpressionParser.read(tokens) : ALWAYS;
    List<Named> groupBy = tokens.accept("group", "by") ? list(tokens, Query::named) : List.of();
    Expression having =
        !groupBy.isEmpty() && tokens.accept("having") ? ExpressionParser.read(tokens) : ALWAYS;
    List<Ordering> orderBy =
        tokens.accept("order", "by") ? list(tokens, Query::ordering) : List.of();
    long offset = tokens.accept("offset") ? count(tokens) : 0;
    boolean limited = tokens.accept("limit");
    long limit = limited ? count(tokens) : Long.MAX_VALUE;
    tokens.expectEnd();
    check(limited || orderBy.isEmpty(), "ORDER BY used without LIMIT");
    check(limited || offset == 0, "OFFSET used without LIMIT");
    return new Query(columns, table, where, groupBy, having, orderBy, offset, limit);
  }

  /**
   * Returns the query that a replica gets. A proxy prints it again, with six decimals to a double.
   */
  public Query asPassedOn() {
    UnaryOperator<Named> named = each -> new Named(each.name(), printed(each.expression()));
    return new Query(
        columns.stream().map(named).toList(),
        table,
        printed(where),
        groupBy.stream().map(named).toList(),
        printed(having),
        orderBy.stream()
            .map(by -> new Ordering(printed(by.expression()), by.descending()))
            .toList(),
        offset,
        limit);
  }

  private static Expression printed(Expression expression) {
    if (expression instanceof Call call) {
      return new Call(call.function(), call.arguments().stream().map(Query::printed).toList());
    }
    return expression instanceof Literal literal
        ? new Literal(Tokens.asPrinted(literal.value()))
        : expression;
  }

  private static Named named(Tokens tokens) {
    int start = tokens.position();
    Expression expression = ExpressionParser.read(tokens);
    if (tokens.accept("as")) {
      return new Named(tokens.identifier(), expression);
    }
    return new Named(
        expression instanceof Reference column ? column.name() : tokens.textSince(start),
        expression);
  }

  private static Ordering ordering(Tokens tokens) {
    Expression expression = ExpressionParser.read(tokens);
    return new Ordering(expression, !tokens.accept("asc") && tokens.accept("desc"));
  }

  private static long count(Tokens tokens) {
    long count =
        ExpressionParser.read(tokens) instanceof Literal literal ? literal.value().asLong() : -1;
    check(count >= 0, "OFFSET and LIMIT take a non-negative integer");
    return count;
  }

  private static <T> List<T> list(Tokens tokens, Function<Tokens, T> item) {
    List<T> items = new ArrayList<>();
    do {
      items.add(item.apply(tokens));
    } while (tokens.accept(","));
    return items;
  }
}
