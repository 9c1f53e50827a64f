package io.github.ytbeam.cli.check;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.cli.check.Report.Outcome;
import io.github.ytbeam.launch.Permissions;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.queue.YtQueueIO;
import io.github.ytbeam.queue.YtQueueRead;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.statictable.YtStaticTableIO;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;

/** Runs each connector's main promise as a pipeline, and compares the rows that it leaves. */
record FeatureChecks(Folder folder) {
  private static final int ROWS = 200;
  private static final int KEYS = 10;
  private static final int PROXIES_TO_ASK = 20;
  private static final String KEY = "{name=id;type=int64;sort_order=ascending}";
  private static final Schema FIELDS =
      Schema.builder().addNullableInt64Field("id").addNullableInt64Field("n").build();

  Outcome exactlyOnce() throws IOException, InterruptedException {
    String table = folder.table("sums", "schema=[" + KEY + ";{name=n;type=int64;aggregate=sum}]");
    YtSortedTableIO.Write<Long> count =
        session()
            .set(YtSortedTableIO.<Long>write())
            .to(table)
            .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
            .withAggregateColumns("n")
            .withMutationFn(number -> YtMutation.update(Map.of("id", number % KEYS, "n", 1)));
    GenerateSequence numbers = GenerateSequence.from(0).to(ROWS);

    Pipelines.run(
        pipeline -> pipeline.apply(numbers.withRate(ROWS, Duration.millis(1))).apply(count));
    for (int launch = 0; launch < 2; launch++) {
      Pipelines.run(pipeline -> pipeline.apply(numbers).apply(count.withRunId("check")));
    }

    expectIn(table, rows(0, KEYS, 2 * ROWS / KEYS));
    return Outcome.ok("A stream counted once, and so did a batch that was launched twice");
  }

  Outcome versions() throws IOException, InterruptedException {
    String table = folder.table("versions", "schema=[" + KEY + ";{name=n;type=int64}]");
    YtSortedTableIO.Write<Row> write =
        session().set(YtSortedTableIO.<Row>write()).to(table).withVersionColumn("n");

    store(rows(0, KEYS, 2), write.withDeleteIf(row -> Long.valueOf(0).equals(row.getInt64("id"))));
    store(rows(0, KEYS, 1), write);

    expectIn(table, rows(1, KEYS, 2));
    return Outcome.ok("An older change lost to a newer write, and to a delete");
  }

  Outcome queues() throws IOException, InterruptedException {
    String queue =
        folder.table("queue", "schema=[{name=id;type=int64};{name=n;type=int64}];tablet_count=2");

    store(
        rows(0, ROWS, 1),
        session()
            .set(YtQueueIO.<Row>write())
            .to(queue)
            .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE));

    Pipelines.expect(rows(0, ROWS, 1), readQueue());
    return Outcome.ok("Rows were appended exactly once, and read back");
  }

  /** Reads the queue that {@link #queues} has filled. */
  Outcome consumers() throws IOException, InterruptedException {
    String queue = folder.child("queue");
    String consumer = folder.child("consumer");
    List<String> missing =
        session()
            .ask(client -> Permissions.of(client).onNode(queue, "", "register_queue_consumer"));
    if (!missing.isEmpty()) {
      return Outcome.skip(
          "The user lacks the permission register_queue_consumer here, so a queue's owner must register its consumers. docs/permissions.md has the grant");
    }
    session().perform(client -> client.administration().createConsumer(consumer));
    folder.await(consumer, "mounted");
    session().perform(client -> client.administration().registerConsumer(consumer, queue));
    try {
      session()
          .perform(
              client -> {
                // Each proxy behind a balancer learns of a registration in its own time.
                for (int i = 0; i < PROXIES_TO_ASK; i++) {
                  if (client.queues().registration(consumer, queue).isEmpty()) {
                    throw new YtException(
                        ErrorCode.GENERIC, "A proxy does not yet know of the registration");
                  }
                }
              });
      for (List<Row> unread : List.of(rows(0, ROWS, 1), List.<Row>of())) {
        Pipelines.expect(unread, readQueue().withConsumer(consumer).advancingAfter(rows -> rows));
      }
    } finally {
      session().perform(client -> client.administration().unregisterConsumer(consumer, queue));
    }
    return Outcome.ok("A second read went on where the first had ended");
  }

  Outcome staticTables() {
    String table = folder.child("static");

    store(
        rows(0, ROWS, 1),
        session()
            .set(YtStaticTableIO.<Row>write())
            .to(table)
            .withWriteMode(YtStaticTableIO.WriteMode.REPLACE));

    Pipelines.expect(
        rows(0, ROWS, 1), session().set(YtStaticTableIO.read()).from(table).withSchema(FIELDS));
    return Outcome.ok("A table was written in one transaction, and read back");
  }

  private Session session() {
    return folder.session();
  }

  private YtQueueRead readQueue() {
    return session()
        .set(YtQueueIO.read())
        .from(folder.child("queue"))
        .withSchema(FIELDS)
        .asFinite();
  }

  private void expectIn(String table, List<Row> rows) {
    Pipelines.expect(rows, session().set(YtSortedTableIO.read()).from(table).withSchema(FIELDS));
  }

  private static void store(List<Row> rows, PTransform<PCollection<Row>, ?> write) {
    Pipelines.run(pipeline -> pipeline.apply(Create.of(rows).withRowSchema(FIELDS)).apply(write));
  }

  private static List<Row> rows(long fromId, long toId, long n) {
    return LongStream.range(fromId, toId)
        .mapToObj(id -> Row.withSchema(FIELDS).addValues(id, n).build())
        .toList();
  }
}
