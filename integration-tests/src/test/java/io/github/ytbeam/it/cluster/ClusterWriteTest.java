package io.github.ytbeam.it.cluster;

import static io.github.ytbeam.it.cluster.ClusterRule.rows;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.Clusters;
import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.YtTransport;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.types.EveryType;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.values.Row;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.junit.runners.Parameterized.Parameters;

/** The sink's main promises, with no help from the emulator. */
@RunWith(Parameterized.class)
public class ClusterWriteTest {
  private static final String SCHEMA =
      """
      [{name=hash;type=uint64;sort_order=ascending;expression="farm_hash(id)"};
       {name=id;type=int64;sort_order=ascending};{name=n;type=int64;aggregate=sum};{name=version;type=int64}]
      """;

  @Rule public final ClusterRule cluster;
  private final Pipeline pipeline = Pipeline.create(Mode.DIRECT_BATCH.options());

  @Parameters(name = "{0}")
  public static YtTransport[] transports() {
    return YtTransport.values();
  }

  public ClusterWriteTest(YtTransport transport) {
    cluster = new ClusterRule(yt -> yt.withTransport(transport));
  }

  @Test
  public void everyColumnTypeIsStoredAndReadAsOverTheOtherTransport() throws Exception {
    String table = cluster.createTable("types", EveryType.TABLE, "");
    String twin = cluster.createTable("twin", EveryType.TABLE, "");
    pipeline
        .apply(Create.of(EveryType.rows()).withRowSchema(EveryType.SCHEMA))
        .apply(this.<Row>writeTo(table));
    pipeline.run().waitUntilFinish();

    try (Lease<YtClient> http =
        new Clusters(cluster.connection().withTransport(YtTransport.HTTP)).resolve(null).client()) {
      http.get()
          .commit(
              List.of(
                  new Modification(
                      twin,
                      Modification.Kind.OVERWRITE,
                      rows(EveryType.STORED + ";" + EveryType.STORED_NULLS))),
              Atomicity.FULL);
      List<Optional<Yson>> expected = http.get().lookupRows(twin, rows("{id=1};{id=2}"));
      assertEquals(expected, http.get().lookupRows(table, rows("{id=1};{id=2}")));
      assertEquals(expected.stream().map(Optional::orElseThrow).toList(), cluster.read("*", table));
    }
  }

  @Test
  public void aRunThatIsRepeatedByItsIdCountsOnce() throws Exception {
    String table = cluster.createTable("sums", SCHEMA, "pivot_keys=[[];[9223372036854775808u]]");
    pipeline
        .apply(GenerateSequence.from(0).to(3000))
        .apply(
            this.<Long>writeTo(table)
                .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                .withRunId("sums")
                .withAggregateColumns("n")
                .withMutationFn(n -> YtMutation.update(Map.of("id", n % 3, "n", n))));
    pipeline.run().waitUntilFinish();
    pipeline.run().waitUntilFinish();

    assertEquals(
        rows("{id=0;n=1498500};{id=1;n=1499500};{id=2;n=1500500}"), cluster.read("id, n", table));
  }

  @Test
  public void aDeleteOutlastsAnOlderWrite() throws Exception {
    String table = cluster.createTable("mirror", SCHEMA, "");
    for (long version : List.of(3L, 2L)) {
      Pipeline job = Pipeline.create(Mode.DIRECT_BATCH.options());
      job.apply(Create.of(1L, 2L))
          .apply(
              this.<Long>writeTo(table)
                  .withVersionColumn("version")
                  .withMutationFn(
                      id -> {
                        Map<String, Long> row = Map.of("id", id, "version", version);
                        return id == 1 && version == 3
                            ? YtMutation.delete(row)
                            : YtMutation.overwrite(row);
                      }));
      job.run().waitUntilFinish();
    }

    assertEquals(rows("{id=2;version=3}"), cluster.read("id, version", table));
  }

  private <T> YtSortedTableIO.Write<T> writeTo(String table) {
    return YtSortedTableIO.<T>write()
        .withConnection(cluster.connection())
        .to(table)
        .withMaxRetryDuration(org.joda.time.Duration.standardMinutes(2));
  }
}
