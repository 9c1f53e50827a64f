package io.github.ytbeam.sorted;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.github.ytbeam.dynamic.table.TableDefinition;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.rows.FieldRules;
import io.github.ytbeam.sorted.model.NewSchemas;
import io.github.ytbeam.sorted.model.YtTableSpec;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.jspecify.annotations.Nullable;

/** Turns each element's table spec into a definition, and remembers those that it has made. */
final class SpecDefinitions<T> implements SerializableFunction<T, TableDefinition> {
  private static final long serialVersionUID = 1L;
  private static final int MAX_SPECS = 10_000;

  private final SerializableFunction<T, YtTableSpec> toSpec;
  private final @Nullable Schema fields;
  private final FieldRules rules;
  private transient @Nullable Cache<YtTableSpec, TableDefinition> known;

  SpecDefinitions(
      SerializableFunction<T, YtTableSpec> toSpec, @Nullable Schema fields, FieldRules rules) {
    this.toSpec = toSpec;
    this.fields = fields;
    this.rules = rules;
  }

  @Override
  public TableDefinition apply(T element) {
    if (known == null) {
      known = CacheBuilder.newBuilder().maximumSize(MAX_SPECS).build();
    }
    return known
        .asMap()
        .computeIfAbsent(
            requireNonNull(toSpec.apply(element), "The spec function returned null"),
            spec ->
                TableDefinition.of(
                    NewSchemas.definitionOf(spec, fields, rules, SpecDefinitions::refuseModel)));
  }

  private static Yson refuseModel(RichPath model) {
    throw new IllegalArgumentException(
        "YtTableSpec.like() reads its model at launch, so a function cannot return it");
  }
}
