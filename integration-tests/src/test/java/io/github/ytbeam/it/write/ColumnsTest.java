package io.github.ytbeam.it.write;

import static io.github.ytbeam.it.harness.Conditions.await;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.it.harness.Local;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.NumberStream;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.io.Read;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.values.Row;
import org.junit.Before;
import org.junit.Test;

/** Which columns a write touches, and what happens when they change. */
public class ColumnsTest extends SinkTest {
  private static final String USERS = rooted("//home/users");
  private static final String COLUMNS =
      "{name=id;type=int64;sort_order=ascending};"
          + "{name=name;type=string};{name=bio;type=string};{name=phone;type=string}";
  private static final Schema ID_NAME_AND_AGE =
      Schema.builder().addInt64Field("id").addStringField("name").addInt32Field("age").build();

  public ColumnsTest() {
    super(Mode.DIRECT_BATCH);
  }

  @Before
  public void createTable() {
    cluster.createTable(USERS, "[" + COLUMNS + "]");
  }

  @Test
  public void anUpdateKeepsAbsentColumnsAndClearsNullOnes() {
    Map<String, Object> noPhone = new HashMap<>(Map.of("id", 1));
    noPhone.put("phone", null);

    apply(YtMutation.update(Map.of("id", 1, "bio", "Counts", "phone", "555")));
    apply(YtMutation.update(Map.of("id", 1, "name", "Ada")));
    assertUsers("{id=1, name=Ada, bio=Counts, phone=555}");
    apply(YtMutation.update(noPhone));

    assertUsers("{id=1, name=Ada, bio=Counts, phone=null}");
  }

  @Test
  public void theFilterLeavesFieldsOut() {
    cluster.insertRows(USERS, "{id=1;bio=Counts}");

    applyToAda(this.<Row>writeTo(USERS).withColumnFilter("id", "name"));

    assertUsers("{id=1, name=Ada, bio=Counts, phone=null}");
  }

  @Test
  public void anOverwriteClearsTheOtherColumns() {
    cluster.insertRows(USERS, "{id=1;bio=Counts}");

    applyToAda(
        this.<Row>writeTo(USERS)
            .withColumnFilter("id", "name")
            .withWriteMode(YtWriteMode.OVERWRITE));

    assertUsers("{id=1, name=Ada, bio=null, phone=null}");
  }

  @Test
  public void eachKindOfBadRowNamesItsCause() {
    Outputs outputs =
        apply(
            YtMutation.update(Map.of("name", "No key")),
            YtMutation.update(Map.of("id", 2)),
            YtMutation.update(Map.of("id", 3, "nmae", "Typo")),
            YtMutation.update(Map.of("id", "four", "name", "Wrong type")),
            YtMutation.update(Map.of("id", 5, "name", "Fine")));

    assertUsers("{id=5, name=Fine, bio=null, phone=null}");
    assertThat(
        outputs.reasons(),
        containsInAnyOrder(
            containsString("column \"id\": this key column is missing"),
            containsString("an update needs a column besides its key"),
            containsString("column \"nmae\": the table has no such column"),
            containsString("int64")));
  }

  @Test
  public void aFunctionThatThrowsMakesABadRow() {
    Outputs outputs =
        collect(
            numbers(2),
            this.<Long>writeTo(USERS)
                .withMutationFn(n -> YtMutation.update(Map.of("id", 7 / n, "name", "Ada"))));

    run();

    assertUsers("{id=7, name=Ada, bio=null, phone=null}");
    assertThat(outputs.reasons(), contains(containsString("/ by zero")));
  }

  @Test
  public void aColumnAddedWhileTheJobRunsIsWritten() throws Exception {
    Local<AtomicBoolean> altered = new Local<>(new AtomicBoolean());
    Outputs outputs =
        collect(
            pipeline.apply(
                Read.from(NumberStream.upTo(2).gatedBy(n -> n == 0 || altered.get().get()))),
            this.<Long>writeTo(USERS)
                .withMutationFn(
                    n -> YtMutation.update(Map.of("id", n, n == 0 ? "name" : "city", "Oslo"))));

    Future<?> job = start();
    await("the first row is stored", () -> !cluster.readTable(USERS).isEmpty());
    cluster.alterTable(USERS, "[" + COLUMNS + ";{name=city;type=string}]");
    altered.get().set(true);
    job.get();

    assertThat(outputs.reasons(), empty());
    assertEquals("Oslo", cluster.readTable(USERS).get(1).get("city"));
  }

  @Test
  public void aValueIsNotWrittenToAColumnThatHasChangedItsMeaning() throws Exception {
    String events = rooted("//home/events");
    String schema = "[{name=id;type=int64;sort_order=ascending};{name=at;type=%s}]";
    cluster.createTable(events, schema.formatted("datetime"));
    Local<AtomicBoolean> replaced = new Local<>(new AtomicBoolean());
    Outputs outputs =
        collect(
            pipeline.apply(
                Read.from(NumberStream.upTo(2).gatedBy(n -> n == 0 || replaced.get().get()))),
            this.<Long>writeTo(events)
                .withMutationFn(
                    n -> YtMutation.update(Map.of("id", n, "at", Instant.ofEpochSecond(60)))));

    Future<?> job = start();
    await("the first row is stored", () -> !cluster.readTable(events).isEmpty());
    cluster.execute("remove", "{path=\"" + events + "\"}");
    cluster.createTable(events, schema.formatted("timestamp"));
    replaced.get().set(true);
    job.get();

    assertThat(cluster.readTable(events), empty());
    assertThat(outputs.reasons(), contains(containsString("now has the type")));
  }

  private Outputs apply(YtMutation... mutations) {
    Outputs outputs =
        collect(
            pipeline.apply(
                Create.of(List.of(mutations)).withCoder(SerializableCoder.of(YtMutation.class))),
            this.<YtMutation>writeTo(USERS).withMutationFn(mutation -> mutation));
    run();
    return outputs;
  }

  private void applyToAda(YtSortedTableIO.Write<Row> write) {
    Row ada = Row.withSchema(ID_NAME_AND_AGE).addValues(1L, "Ada", 36).build();
    pipeline.apply(Create.of(ada).withRowSchema(ID_NAME_AND_AGE)).apply(write);
    run();
  }

  private void assertUsers(String row) {
    assertEquals("[" + row + "]", cluster.readTable(USERS).toString());
  }
}
