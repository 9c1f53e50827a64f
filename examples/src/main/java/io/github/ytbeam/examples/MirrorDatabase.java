package io.github.ytbeam.examples;

import io.github.ytbeam.examples.local.LocalOptions;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.sorted.model.YtTableSpec;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.values.Row;

/**
 * Keeps a table in step with a database's change log, which may come in any order and more than
 * once. Run it with {@code --ytProxy=ADDRESS}. For Debezium's events, {@code YtChangesIO} does all
 * this.
 */
public final class MirrorDatabase {
  // An event has c, u or d, its offset in Kafka, and the row. The database's own position would be
  // no safe version: a change that commits after a snapshot can have a lower one than the snapshot.
  private static final Schema EVENT =
      Schema.builder()
          .addStringField("operation")
          .addInt64Field("kafka_offset")
          .addInt64Field("id")
          .addStringField("email")
          .build();

  private MirrorDatabase() {}

  public static void main(String[] args) {
    Pipeline pipeline = Pipeline.create(LocalOptions.fromArgs(args));
    YtTableSpec customers =
        YtTableSpec.ofSchema(
                """
                [{name=id;type=int64;sort_order=ascending};{name=email;type=utf8};{name=kafka_offset;type=int64}]
                """)
            .withHashTablets(4);
    pipeline
        .apply(
            Create.of(
                    event("d", 104, 2, ""),
                    event("u", 103, 1, "one@example.org"),
                    event("c", 101, 1, "one@example.com"),
                    event("c", 102, 2, "two@example.com"))
                .withRowSchema(EVENT))
        .apply(
            YtSortedTableIO.<Row>write()
                .to("//home/shop/customers")
                .withCreateIfNeeded(customers)
                .withVersionColumn("kafka_offset")
                .withColumnFilter("id", "email", "kafka_offset")
                .withMutationFn(MirrorDatabase::toMutation));
    pipeline.run().waitUntilFinish();
  }

  private static YtMutation toMutation(Row event) {
    return "d".equals(event.getString("operation"))
        ? YtMutation.delete(event)
        : YtMutation.overwrite(event);
  }

  private static Row event(String operation, long offset, long id, String email) {
    return Row.withSchema(EVENT).addValues(operation, offset, id, email).build();
  }
}
