package io.github.ytbeam.it.cluster;

import static io.github.ytbeam.client.Modification.Kind.AGGREGATE;
import static io.github.ytbeam.client.Modification.Kind.DELETE;
import static io.github.ytbeam.client.Modification.Kind.OVERWRITE;
import static io.github.ytbeam.client.Modification.Kind.UPDATE;
import static io.github.ytbeam.it.cluster.ClusterRule.rows;
import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.instanceOf;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import io.github.ytbeam.YtTransport;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.protocol.error.ErrorClass;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.key.FarmHash;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.function.ThrowingRunnable;
import org.junit.rules.Timeout;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.junit.runners.Parameterized.Parameters;

/** What the connectors rely on in a client, whatever its transport. */
@RunWith(Parameterized.class)
public class ClientContractTest {
  private static final String SCHEMA =
      """
      [{name=hash;type=uint64;sort_order=ascending;expression="farm_hash(id)"};
       {name=id;type=int64;sort_order=ascending};{name=name;type=string};{name=extra;type=any};
       {name=n;type=int64;aggregate=sum};
       {name=point;type_v3={type_name=optional;item={type_name=struct;members=[
         {name=x;type=double};{name=y;type={type_name=optional;item=uint8}}]}}}]
      """;

  @Rule(order = 0)
  public final Timeout timeout = Timeout.seconds(120);

  @Rule(order = 1)
  public final ClusterRule cluster;

  private YtClient client;
  private String table;

  @Parameters(name = "{0}, compressed: {1}")
  public static Object[][] transports() {
    return new Object[][] {
      {YtTransport.HTTP, false}, {YtTransport.RPC, false}, {YtTransport.RPC, true}
    };
  }

  public ClientContractTest(YtTransport transport, boolean compressed) {
    cluster =
        new ClusterRule(yt -> (compressed ? yt.withRpcCompression() : yt).withTransport(transport));
  }

  @Before
  public void createTable() throws Exception {
    client = cluster.client();
    table = cluster.createTable("t", SCHEMA, "");
  }

  @Test
  public void anOverwriteNullsTheOtherColumnsAndAnUpdateKeepsThem() throws Exception {
    commit(change(OVERWRITE, "{id=1;name=a;n=1};{id=2;name=b;n=2};{id=3;name=c;n=3}"));
    commit(change(OVERWRITE, "{id=1;name=x}"), change(UPDATE, "{id=2;name=y};{id=3;n=#}"));

    assertEquals(
        rows("{id=1;name=x;n=#};{id=2;name=y;n=2};{id=3;name=c;n=#}"),
        cluster.read("id, name, n", table));
  }

  @Test
  public void changesToOneKeyApplyInOrder() throws Exception {
    commit(change(OVERWRITE, "{id=1;name=a;n=100};{id=2;name=b;n=100};{id=3;n=100}"));
    commit(
        change(DELETE, "{id=1};{id=3}"),
        change(UPDATE, "{id=1;n=5}"),
        change(AGGREGATE, "{id=1;n=2};{id=2;name=c;n=-1};{id=1;n=3}"));

    assertEquals(rows("{id=1;name=#;n=10};{id=2;name=c;n=99}"), cluster.read("id, name, n", table));
  }

  @Test
  public void aLookupAnswersKeyByKeyWithEveryColumn() throws Exception {
    commit(change(OVERWRITE, "{id=1;extra={a=[1u;<b=c>#]};point={x=0.5}};{id=2;extra=7}"));

    List<Optional<Yson>> found = client.lookupRows(table, rows("{id=2};{id=3};{id=1};{id=2}"));
    Yson second = withHash("{id=2;name=#;extra=7;n=#;point=#}");
    Yson first = withHash("{id=1;name=#;extra={a=[1u;<b=c>#]};n=#;point={x=0.5;y=#}}");
    assertEquals(
        List.of(Optional.of(second), Optional.empty(), Optional.of(first), Optional.of(second)),
        found);
    assertThat(client.lookupRows(table, List.of()), empty());
  }

  @Test
  public void aNullInAnAnyColumnIsStoredAsNull() throws Exception {
    commit(change(OVERWRITE, "{id=1;extra=#};{id=2;extra=[]}"));

    assertEquals(
        rows("{id=1}"),
        client.selectRows("id from [" + table + "] where is_null(extra)", Map.of()));
  }

  @Test
  public void aLargeValueComesBackWhole() throws Exception {
    byte[] bytes = new byte[3 << 20];
    new SplittableRandom(1).nextBytes(bytes);
    List<Yson> row = List.of(Yson.of(Map.of("id", Yson.of(1), "name", Yson.of(bytes))));
    commit(new Modification(table, OVERWRITE, row));

    assertTrue(row.equals(cluster.read("id, name", table)));
  }

  @Test
  public void usersTextStaysTextInPathsAndQueries() throws Exception {
    String path = cluster.createTable("заказы \";update=%true;x=\"+?#%20\\@", SCHEMA, "");
    String name = "\" or true or \"\r\nX-YT-Parameters: {}\0\\я";
    commit(
        new Modification(path, UPDATE, rows("{id=1;n=2}")),
        change(UPDATE, "{id=1;name=a};{id=2;name=" + Yson.of(name) + "}"));

    assertEquals(Yson.of(2), client.lookupRows(path, rows("{id=1}")).get(0).orElseThrow().get("n"));
    assertEquals(
        rows("{id=2}"),
        client.selectRows(
            "id from [" + table + "] where name = {name}", Map.of("name", Yson.of(name))));
  }

  @Test
  public void atomicityReachesTheServer() throws Exception {
    table = cluster.createTable("fast", SCHEMA, "atomicity=none");
    client.commit(List.of(change(OVERWRITE, "{id=1}")), Atomicity.NONE);
    client.commit(
        List.of(change(OVERWRITE, "{id=2}"), change(UPDATE, "{id=3;n=1}")), Atomicity.NONE);

    assertEquals(rows("{id=1};{id=2};{id=3}"), cluster.read("id", table));
    assertThrows(YtException.class, () -> commit(change(OVERWRITE, "{id=4}")));
  }

  @Test
  public void onlyTheAttributesThatExistComeBack() throws Exception {
    assertEquals(
        Map.of("tablet_count", Yson.of(1)),
        client.getAttributes(table, List.of("tablet_count", "absent")));
    assertEquals(Optional.empty(), client.findAttributes(table + "-absent", List.of()));
  }

  @Test
  public void aTransactionReadsASnapshotAndLosesAConflict() throws Exception {
    commit(change(OVERWRITE, "{id=1;name=first}"));
    try (TabletTransaction transaction = client.startTransaction(Atomicity.FULL)) {
      commit(change(OVERWRITE, "{id=1;name=second}"));
      assertEquals(
          List.of(Optional.of(YsonParser.parse("{name=first}"))),
          transaction.lookupRows(table, rows("{id=1}"), List.of("name")));
      transaction.modify(change(OVERWRITE, "{id=1;name=third}"));
      assertFails(ErrorClass.CONTENTION, transaction::commit);
    }

    assertEquals(rows("{id=1;name=second}"), cluster.read("id, name", table));
  }

  @Test
  public void aTransactionOverTwoTablesIsAllOrNothing() throws Exception {
    String other = cluster.createTable("other", SCHEMA, "");
    assertFails(
        ErrorClass.BAD_ROW,
        () ->
            commit(
                change(OVERWRITE, "{id=1}"),
                new Modification(other, OVERWRITE, rows("{id=1;n=text}"))));
    commit(change(OVERWRITE, "{id=2}"), new Modification(other, OVERWRITE, rows("{id=3}")));

    assertEquals(rows("{id=2}"), cluster.read("id", table));
    assertEquals(rows("{id=3}"), cluster.read("id", other));
  }

  @Test
  public void aMissingTableNeedsAnOperator() {
    table += "-absent";
    assertFails(ErrorClass.NEEDS_OPERATOR, () -> commit(change(OVERWRITE, "{id=1}")));
    assertFails(ErrorClass.NEEDS_OPERATOR, () -> client.lookupRows(table, rows("{id=1}")));
  }

  @Test
  public void aRefusedTransactionCannotCommitAndIsAbortedOnce() throws Exception {
    TabletTransaction transaction = client.startTransaction(Atomicity.FULL);
    transaction.modify(change(OVERWRITE, "{id=1}"));
    assertFails(ErrorClass.BAD_ROW, () -> transaction.modify(change(OVERWRITE, "{id=2;absent=1}")));
    assertThrows(IllegalStateException.class, transaction::commit);
    transaction.close();
    transaction.close();

    assertThat(cluster.read("id", table), empty());
    cluster.ifEmulated(emulator -> assertEquals(1, countOf("abort_transaction")));
  }

  @Test
  public void noModificationMakesNoTransaction() throws Exception {
    commit();

    assertEquals(0, countOf("start_transaction"));
  }

  @Test
  public void aCommitWhoseReplyIsLostIsNotSentAgain() throws Exception {
    cluster.emulator().inject(YtFault.loseReply());
    assertFails(ErrorClass.TRANSPORT, () -> commit(change(AGGREGATE, "{id=1;n=5}")));

    assertEquals(rows("{id=1;n=5}"), cluster.read("id, n", table));
  }

  @Test
  public void noCommitFollowsARequestThatFailed() throws Exception {
    String other = cluster.createTable("other", SCHEMA, "");
    cluster.emulator().inject(YtFault.refuse(108).on("insert_rows").skip(1));
    assertFails(
        ErrorClass.OVERLOAD,
        () ->
            commit(
                change(OVERWRITE, "{id=1}"), new Modification(other, OVERWRITE, rows("{id=1}"))));

    assertEquals(0, countOf("commit_transaction"));
  }

  @Test
  public void aReadThatFailsLateGivesNoRows() throws Exception {
    commit(change(OVERWRITE, "{id=1};{id=2}"));
    cluster.emulator().inject(YtFault.failInTrailers(1701));

    assertFails(ErrorClass.STALE_TABLET_MAP, () -> cluster.read("id", table));
    assertFails(ErrorClass.STALE_TABLET_MAP, () -> client.lookupRows(table, rows("{id=1};{id=2}")));
  }

  @Test
  public void anInterruptEndsATransactionWithoutWaitingForItsAbort() throws Exception {
    YtFault.Handle hang =
        cluster.emulator().inject(YtFault.hang().on("insert_rows", "abort_transaction"));
    FutureTask<Void> call = writing(1);
    Thread caller = new Thread(call);
    caller.start();
    hang.awaitHits(1, PATIENCE);
    caller.interrupt();

    assertThat(
        assertThrows(ExecutionException.class, call::get).getCause(),
        instanceOf(InterruptedException.class));
    assertEquals(0, countOf("abort_transaction"));
  }

  @Test
  public void allOfManyConcurrentCommitsAreInFlightAtOnce() throws Exception {
    List<FutureTask<Void>> calls = LongStream.range(0, 128).mapToObj(this::writing).toList();
    try (YtFault.Handle hang = cluster.emulator().inject(YtFault.hang())) {
      calls.forEach(call -> new Thread(call).start());
      hang.awaitHits(calls.size(), PATIENCE);
    }
    for (FutureTask<Void> call : calls) {
      call.get();
    }

    assertThat(cluster.read("id", table), hasSize(calls.size()));
  }

  private FutureTask<Void> writing(long id) {
    return new FutureTask<>(
        () -> {
          commit(change(OVERWRITE, "{id=" + id + "}"), change(UPDATE, ""));
          return null;
        });
  }

  private Modification change(Modification.Kind kind, String fragment) {
    return new Modification(table, kind, rows(fragment));
  }

  private void commit(Modification... modifications) throws YtException, InterruptedException {
    client.commit(List.of(modifications), Atomicity.FULL);
  }

  private long countOf(String command) {
    return cluster.emulator().requests().stream()
        .filter(request -> request.command().equals(command))
        .count();
  }

  private static Yson withHash(String row) {
    Yson parsed = YsonParser.parse(row);
    return parsed.with("hash", Yson.unsigned(FarmHash.of(List.of(parsed.get("id")))));
  }

  private static void assertFails(ErrorClass expected, ThrowingRunnable call) {
    YtException failure = assertThrows(YtException.class, call);
    assertEquals(failure.getMessage(), expected, failure.error().errorClass());
  }
}
