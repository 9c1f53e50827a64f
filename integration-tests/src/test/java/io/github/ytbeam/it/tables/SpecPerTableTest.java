package io.github.ytbeam.it.tables;

import static io.github.ytbeam.it.harness.Conditions.await;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.it.harness.Local;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.NumberStream;
import io.github.ytbeam.sorted.model.YtCommit;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.sorted.model.YtTableSpec;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.Read;
import org.hamcrest.Matcher;
import org.junit.Test;

/** Tables that elements name, and that differ or are missing. */
public class SpecPerTableTest extends TablesFixture {
  private static final String FIRST = rooted("//tmp/shop/first");
  private static final String SECOND = rooted("//tmp/shop/second");
  private static final String SCHEMA = schema("{name=n;type=int64}");

  @Test
  public void eachTableGetsItsOwnKeyAndColumns() {
    YtTableSpec byId = YtTableSpec.ofSchema(SCHEMA);
    YtTableSpec byCode =
        YtTableSpec.ofSchema("[{name=code;type=utf8;sort_order=ascending};{name=id;type=int64}]");

    List<String> reasons =
        apply(
            this.<YtMutation>writeTo(FIRST)
                .withMutationFn(change -> change)
                .to(change -> change.getFields().containsKey("code") ? SECOND : FIRST)
                .withCreateIfNeeded(
                    change -> change.getFields().containsKey("code") ? byCode : byId),
            row(1, "n", 5),
            row(2, "n", 5),
            row(1, "code", "x"),
            row(1, "code", "y"));

    assertEquals(List.of(), reasons);
    assertEquals(List.of(Map.of("id", 1L, "n", 5L), Map.of("id", 2L, "n", 5L)), rowsOf(FIRST));
    assertEquals(
        List.of(Map.of("code", "x", "id", 1L), Map.of("code", "y", "id", 1L)), rowsOf(SECOND));
  }

  @Test
  public void aMissingTableMakesBadRowsAndTheOthersAreWritten() {
    cluster.createTable(FIRST, SCHEMA);

    List<String> reasons =
        apply(
            this.<YtMutation>writeTo(FIRST)
                .withMutationFn(change -> change)
                .to(change -> change.getFields().get("id").equals(1L) ? FIRST : SECOND)
                .withMissingTablesRejected(),
            row(1, "n", 5),
            row(2, "n", 5),
            row(3, "n", 5));

    assertThat(reasons, contains(isMissing(), isMissing()));
    assertEquals(List.of(Map.of("id", 1L, "n", 5L)), rowsOf(FIRST));
    assertEquals(List.of("first"), cluster.list(rooted("//tmp/shop")));
  }

  @Test
  public void aRowForATableThatHasBeenRemovedIsBad() throws Exception {
    assertRejectedAfterRemoval(row(2, "n", 2));
  }

  @Test
  public void aBadValueDoesNotWaitForATableThatHasBeenRemoved() throws Exception {
    assertRejectedAfterRemoval(row(2, "unknown", 2));
  }

  @Test
  public void aTruncationDoesNotWaitForATableThatHasBeenRemoved() throws Exception {
    assertRejectedAfterRemoval(YtMutation.truncate(Map.of("n", 2)));
  }

  /**
   * Sends a row to each table, removes the second, and then sends it a change and the first a row.
   */
  private void assertRejectedAfterRemoval(YtMutation change) throws Exception {
    cluster.createTable(FIRST, SCHEMA);
    cluster.createTable(SECOND, SCHEMA);
    Local<AtomicBoolean> isRemoved = new Local<>(new AtomicBoolean());
    pipeline = Pipeline.create(Mode.FLINK_STREAMING.options());
    Outputs outputs =
        collect(
            pipeline.apply(
                Read.from(NumberStream.upTo(4).gatedBy(n -> n < 2 || isRemoved.get().get()))),
            this.<Long>writeTo(FIRST)
                .to(n -> n % 2 == 0 ? SECOND : FIRST)
                .withMutationFn(n -> n == 2 ? change : row(n, "n", n))
                .withVersionColumn("n")
                .withTombstoneTable(rooted("//tmp/shop/tombstones"))
                .withMaxRowsPerBatch(1)
                .withMissingTablesRejected());
    Future<?> job = start();
    try {
      await(
          "both rows are committed",
          () -> job.isDone() || outputs.total(YtCommit::getWritten) == 2);
      remove(SECOND);
    } finally {
      isRemoved.get().set(true);
    }
    job.get();

    assertThat(outputs.reasons(), contains(containsString("Bad row for table " + SECOND)));
    assertEquals(List.of(Map.of("id", 1L, "n", 1L), Map.of("id", 3L, "n", 3L)), rowsOf(FIRST));
  }

  private static Matcher<String> isMissing() {
    return allOf(containsString(SECOND), containsString("names no valid table"));
  }
}
