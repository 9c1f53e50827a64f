package io.github.ytbeam.sorted.diff;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.ChangeKind;
import io.github.ytbeam.batch.ColumnRoles;
import io.github.ytbeam.batch.GlobalWindowing;
import io.github.ytbeam.sorted.model.YtDifference;
import java.io.Serializable;
import java.util.List;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.RowCoder;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.SchemaCoder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.join.CoGbkResult;
import org.apache.beam.sdk.transforms.join.CoGroupByKey;
import org.apache.beam.sdk.transforms.join.KeyedPCollectionTuple;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a comparison, from which it builds its steps.
 *
 * @param roles how the elements' fields fit the columns
 * @param storedSchema the schema of the scan's rows
 */
@Internal
public record Diff(String path, ComparedColumns columns, ColumnRoles roles, Schema storedSchema)
    implements Serializable {
  private static final TupleTag<Row> EXPECTED = new TupleTag<>("expected");
  private static final TupleTag<Row> STORED = new TupleTag<>("stored");

  public <T> PCollection<YtDifference> expand(PCollection<T> elements, PCollection<Row> stored) {
    PCollection<KV<byte[], Row>> expectedByKey =
        elements
            .apply("KeyElements", ParDo.of(new KeyElementsFn<>(this, elements.getToRowFunction())))
            .setCoder(KvCoder.of(ByteArrayCoder.of(), RowCoder.of(expectedSchema())))
            .apply("GlobalWindow", GlobalWindowing.reset());
    PCollection<KV<byte[], Row>> storedByKey =
        stored
            .apply("KeyRows", ParDo.of(new KeyRowsFn(this)))
            .setCoder(KvCoder.of(ByteArrayCoder.of(), RowCoder.of(storedSchema)));
    return KeyedPCollectionTuple.of(EXPECTED, expectedByKey)
        .and(STORED, storedByKey)
        .apply("Join", CoGroupByKey.create())
        .apply("Compare", ParDo.of(new CompareFn(this)))
        .setCoder(differenceCoder());
  }

  Schema expectedSchema() {
    return columns.compared().stream().map(storedSchema::getField).collect(Schema.toSchema());
  }

  private SchemaCoder<YtDifference> differenceCoder() {
    Schema schema =
        Schema.builder()
            .addStringField("kind")
            .addArrayField("columns", Schema.FieldType.STRING)
            .addNullableRowField("expected", expectedSchema())
            .addNullableRowField("stored", storedSchema)
            .build();
    return SchemaCoder.of(
        schema,
        TypeDescriptor.of(YtDifference.class),
        difference ->
            Row.withSchema(schema)
                .attachValues(
                    difference.getKind().name(),
                    difference.getColumns(),
                    difference.getExpected(),
                    difference.getStored()),
        row ->
            YtDifference.of(
                row.getRow("expected"),
                row.getRow("stored"),
                List.copyOf(requireNonNull(row.<String>getArray("columns")))));
  }

  abstract static class ComparingFn<InputT, OutputT> extends DoFn<InputT, OutputT> {
    final Diff diff;
    transient RowComparer comparer;

    ComparingFn(Diff diff) {
      this.diff = diff;
    }

    @Setup
    public void setup() {
      comparer = new RowComparer(diff);
    }
  }

  // An element that does not fit fails the job. If it went to a handler, its row would count as
  // extra, and a repair would delete it.
  static final class KeyElementsFn<T> extends ComparingFn<T, KV<byte[], Row>> {
    private final SerializableFunction<T, Row> toRow;

    KeyElementsFn(Diff diff, SerializableFunction<T, Row> toRow) {
      super(diff);
      this.toRow = toRow;
    }

    @ProcessElement
    public void processElement(ProcessContext context) throws BadRowException {
      ChangeKind kind = ChangeKind.of(context);
      checkArgument(
          kind == ChangeKind.INSERT,
          "A diff with %s takes rows, but got a change of the kind %s",
          diff.path(),
          kind);
      Row row = comparer.asRead(toRow.apply(context.element()));
      context.output(KV.of(comparer.keyOf(row), row));
    }
  }

  static final class KeyRowsFn extends ComparingFn<Row, KV<byte[], Row>> {
    KeyRowsFn(Diff diff) {
      super(diff);
    }

    @ProcessElement
    public void processElement(ProcessContext context) throws BadRowException {
      context.output(KV.of(comparer.keyOf(context.element()), context.element()));
    }
  }

  static final class CompareFn extends ComparingFn<KV<byte[], CoGbkResult>, YtDifference> {
    CompareFn(Diff diff) {
      super(diff);
    }

    @ProcessElement
    public void processElement(
        @Element KV<byte[], CoGbkResult> key, OutputReceiver<YtDifference> out)
        throws BadRowException {
      Row expected = expectedIn(key.getValue());
      Row stored = storedIn(key.getValue());
      if (expected == null || stored == null) {
        out.output(YtDifference.of(expected, stored, List.of()));
        return;
      }
      List<String> columns = comparer.differingColumns(expected, stored);
      if (!columns.isEmpty()) {
        out.output(YtDifference.of(expected, stored, columns));
      }
    }

    private @Nullable Row expectedIn(CoGbkResult rows) throws BadRowException {
      Row first = null;
      for (Row row : rows.getAll(EXPECTED)) {
        if (first == null) {
          first = row;
        } else {
          List<String> columns = comparer.differingColumns(first, row);
          checkArgument(
              columns.isEmpty(),
              "Two elements have the same key of %s and differ in %s. Keep one element for each key",
              diff.path(),
              columns);
        }
      }
      return first;
    }

    private @Nullable Row storedIn(CoGbkResult rows) {
      List<Row> found = Lists.newArrayList(Iterables.limit(rows.getAll(STORED), 2));
      checkState(
          found.size() < 2, "The key of %s has changed since the launch; run again", diff.path());
      return Iterables.getFirst(found, null);
    }
  }
}
