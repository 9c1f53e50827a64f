package io.github.ytbeam.it.harness;

import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;
import static org.junit.Assert.assertEquals;

import com.google.common.collect.Iterators;
import java.util.BitSet;
import java.util.Collection;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;

/** A hash-sharded table in which each row's values follow from its id. */
public final class Orders {
  public static final String PATH = rooted("//home/shop/orders");
  public static final String TABLE_SCHEMA =
      """
      [{name=hash;type=uint64;sort_order=ascending;expression="farm_hash(id)"};
       {name=id;type=int64;sort_order=ascending};
       {name=customer;type=string};
       {name=total;type=double}]
      """;
  public static final Schema SCHEMA =
      Schema.builder()
          .addInt64Field("id")
          .addNullableStringField("customer")
          .addNullableDoubleField("total")
          .build();

  private Orders() {}

  public static Row row(long id) {
    return Row.withSchema(SCHEMA).addValues(id, "customer " + id, id / 4.0).build();
  }

  public static PCollection<Row> of(PCollection<Long> ids) {
    return ids.apply(MapElements.into(TypeDescriptors.rows()).via(Orders::row))
        .setRowSchema(SCHEMA);
  }

  public static void assertStored(TestCluster cluster, int count) {
    assertStored(cluster, count, id -> true);
  }

  /** Compares the table, key by key, with those ids below {@code count} that are expected. */
  public static void assertStored(TestCluster cluster, int count, LongPredicate expected) {
    BitSet wrong = new BitSet();
    for (int id = 0; id < count; id++) {
      wrong.set(id, expected.test(id));
    }
    for (Map<String, Object> stored : cluster.readTable(PATH)) {
      long id = (Long) stored.get("id");
      assertEquals(row(id).getString("customer"), stored.get("customer"));
      assertEquals(row(id).getDouble("total"), stored.get("total"));
      wrong.flip(Math.toIntExact(id));
    }
    assertEquals("Ids that are missing or unexpected", new BitSet(), wrong);
  }

  /** Puts the orders with some ids straight into a table. */
  public static void insert(TestCluster cluster, String table, LongStream ids) {
    Iterators.partition(ids.iterator(), 50_000)
        .forEachRemaining(
            part ->
                cluster.insertRows(
                    table,
                    part.stream()
                        .map(
                            id ->
                                "{id="
                                    + id
                                    + ";customer=\"customer "
                                    + id
                                    + "\";total="
                                    + id / 4.0
                                    + "}")
                        .collect(joining(";"))));
  }

  /** Checks that rows are, once each, the orders with some ids. */
  public static void assertRead(Collection<Row> rows, LongStream ids) {
    assertEquals(
        ids.mapToObj(Orders::row).toList(),
        rows.stream().sorted(comparing(row -> row.getInt64("id"))).toList());
  }
}
