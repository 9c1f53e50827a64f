package io.github.ytbeam.emulator.query;

import static io.github.ytbeam.emulator.error.Refusal.check;
import static io.github.ytbeam.protocol.error.ErrorCode.QUERY_INPUT_ROW_COUNT_LIMIT_EXCEEDED;
import static io.github.ytbeam.protocol.error.ErrorCode.QUERY_OUTPUT_ROW_COUNT_LIMIT_EXCEEDED;

import com.google.common.collect.Lists;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.query.Query.Named;
import io.github.ytbeam.emulator.query.Query.Ordering;
import io.github.ytbeam.emulator.schema.Aggregate;
import io.github.ytbeam.emulator.schema.Rowset;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.key.KeyOrder;
import io.github.ytbeam.protocol.query.Evaluator;
import io.github.ytbeam.protocol.query.Expression;
import io.github.ytbeam.protocol.query.Expression.Call;
import io.github.ytbeam.protocol.query.Expression.Reference;
import io.github.ytbeam.protocol.query.Operand;
import io.github.ytbeam.protocol.query.Scope;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.ColumnType.Member;
import io.github.ytbeam.protocol.schema.ColumnType.OptionalType;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.schema.ValueType;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Runs a query over the rows of a table. */
public final class Selection {
  /**
   * How many rows a query may read and return.
   *
   * @param failOnIncomplete whether passing a limit is an error, or shortens the result
   */
  public record Limits(long inputRows, long outputRows, boolean failOnIncomplete) {
    public static final Limits NONE = new Limits(Long.MAX_VALUE, Long.MAX_VALUE, true);
  }

  private final Query query;
  private final TableSchema schema;
  private final Limits limits;
  private final Map<String, Expression> aliases = new HashMap<>();

  public Selection(Query query, TableSchema schema, Limits limits) {
    this.query = query;
    this.schema = schema;
    this.limits = limits;
    for (Named named : Stream.concat(query.groupBy().stream(), query.columns().stream()).toList()) {
      if (!named.expression().equals(new Reference(named.name()))) {
        Expression earlier = aliases.put(named.name(), named.expression());
        check(
            earlier == null || earlier.equals(named.expression()),
            "Alias \"%s\" has been already used",
            named.name());
      }
    }
  }

  /** Takes the rows, in key order, whose first key column lies in a span. */
  public Rowset run(Function<ValueSpan, Stream<Yson[]>> table) {
    Scope tableScope = new Scope(Functions.BY_NAME, this::bindColumn);
    Grouping grouping =
        new Grouping(tableScope, query.groupBy().stream().map(this::definitionOf).toList());
    boolean grouped = !query.groupBy().isEmpty();
    Scope scope = grouped ? grouping.scope() : tableScope;
    List<Member> columns = new ArrayList<>();
    List<Evaluator> projection = new ArrayList<>();
    for (Named column : selected()) {
      Expression expression = definitionOf(column);
      Operand operand = scope.resolve(expression);
      projection.add(operand.compile());
      columns.add(new Member(column.name(), typeOf(expression, operand.type())));
    }
    Predicate<Yson[]> having = condition(scope, query.having());
    Optional<Comparator<Yson[]>> order =
        query.orderBy().stream().map(by -> order(scope, by)).reduce(Comparator::thenComparing);

    // The server reads only the key ranges that WHERE allows, so only matching rows count as read.
    Predicate<Yson[]> where = condition(tableScope, query.where());
    Stream<Yson[]> rows =
        capped(
            table.apply(ValueSpan.of(schema.columns().get(0), expand(query.where()))).filter(where),
            limits.inputRows(),
            QUERY_INPUT_ROW_COUNT_LIMIT_EXCEEDED);
    if (grouped) {
      rows = grouping.group(rows).filter(having);
    }
    if (order.isPresent() && (grouped || !isInKeyOrder())) {
      rows = rows.sorted(order.get());
    }
    rows = rows.skip(query.offset()).limit(query.limit());
    return new Rowset(
        columns,
        capped(rows, limits.outputRows(), QUERY_OUTPUT_ROW_COUNT_LIMIT_EXCEEDED)
            .map(row -> projection.stream().map(each -> each.evaluate(row)).toArray(Yson[]::new))
            .toList());
  }

  /** The server then reads no further than the limit needs. */
  private boolean isInKeyOrder() {
    List<Ordering> wanted =
        Lists.transform(
            query.orderBy(), by -> new Ordering(expand(by.expression()), by.descending()));
    return schema.keyColumns().stream()
        .limit(wanted.size())
        .map(key -> new Ordering(new Reference(key.name()), false))
        .toList()
        .equals(wanted);
  }

  private List<Named> selected() {
    if (!query.columns().isEmpty()) {
      return query.columns();
    }
    return query.groupBy().isEmpty()
        ? schema.columns().stream()
            .map(column -> new Named(column.name(), new Reference(column.name())))
            .toList()
        : query.groupBy();
  }

  private Expression definitionOf(Named named) {
    return expand(new Reference(named.name()));
  }

  private Expression expand(Expression expression) {
    return expand(expression, aliases);
  }

  /** Replaces aliases. Inside its own definition, an alias's name means the column. */
  private static Expression expand(Expression expression, Map<String, Expression> aliases) {
    if (expression instanceof Call call) {
      return new Call(
          call.function(), call.arguments().stream().map(each -> expand(each, aliases)).toList());
    }
    if (expression instanceof Reference reference && aliases.containsKey(reference.name())) {
      Map<String, Expression> others = new HashMap<>(aliases);
      Expression definition = others.remove(reference.name());
      return definition == null ? expression : expand(definition, others);
    }
    return expression;
  }

  private Optional<Operand> bindColumn(Expression expression) {
    if (expression instanceof Call call && Aggregate.named(call.function()).isPresent()) {
      throw Refusal.of("Misuse of aggregate function \"%s\"", call.function());
    }
    int index = indexOf(expression);
    return index < 0
        ? Optional.empty()
        : Optional.of(Operand.slot(index, schema.columns().get(index).type().valueType()));
  }

  /** Only a column keeps its logical type; anything computed has the plainest that fits. */
  private ColumnType typeOf(Expression expression, ValueType stored) {
    int index = indexOf(expression);
    if (index >= 0) {
      return schema.columns().get(index).type();
    }
    return switch (stored) {
      case NULL -> SimpleType.NULL;
      case INT64 -> new OptionalType(SimpleType.INT64);
      case UINT64 -> new OptionalType(SimpleType.UINT64);
      case DOUBLE -> new OptionalType(SimpleType.DOUBLE);
      case BOOLEAN -> new OptionalType(SimpleType.BOOL);
      case STRING -> new OptionalType(SimpleType.STRING);
      case ANY, COMPOSITE -> new OptionalType(SimpleType.YSON);
    };
  }

  private int indexOf(Expression expression) {
    return expression instanceof Reference reference ? schema.indexOf(reference.name()) : -1;
  }

  private Predicate<Yson[]> condition(Scope scope, Expression expression) {
    Evaluator test = scope.resolve(expand(expression)).compileAs(Set.of(ValueType.BOOLEAN));
    return row -> test.evaluate(row).equals(Yson.of(true));
  }

  private Comparator<Yson[]> order(Scope scope, Ordering ordering) {
    Evaluator key = scope.resolve(expand(ordering.expression())).compile();
    Comparator<Yson[]> ascending = Comparator.comparing(key::evaluate, KeyOrder::compareValues);
    return ordering.descending() ? ascending.reversed() : ascending;
  }

  private Stream<Yson[]> capped(Stream<Yson[]> rows, long limit, ErrorCode code) {
    AtomicLong seen = new AtomicLong();
    return rows.takeWhile(
        row -> {
          boolean within = seen.incrementAndGet() <= limit;
          if (!within && limits.failOnIncomplete()) {
            throw Refusal.of(code, "Query terminated prematurely: it passed %d rows", limit);
          }
          return within;
        });
  }
}
