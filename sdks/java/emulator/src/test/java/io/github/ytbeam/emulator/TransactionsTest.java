package io.github.ytbeam.emulator;

import static io.github.ytbeam.emulator.TestCluster.AGGREGATE;
import static io.github.ytbeam.emulator.TestCluster.DEFAULT_COLUMNS;
import static io.github.ytbeam.emulator.TestCluster.KEY;
import static io.github.ytbeam.emulator.TestCluster.PATH;
import static io.github.ytbeam.emulator.TestCluster.TABLE;
import static io.github.ytbeam.emulator.TestCluster.UPDATE;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThanOrEqualTo;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.emulator.RawHttp.Response;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;

/** Isolation, conflicts and locks. Most cases are those of YTsaurus's own integration tests. */
public class TransactionsTest {
  @Rule public final TestCluster yt = new TestCluster();

  private static final String LOCK_GROUPS =
      KEY + "{name=a;type=int64;lock=a};{name=b;type=int64;lock=b};{name=c;type=int64;lock=c}";
  private static final String SHARED = UPDATE + "lock_type=shared_write;";

  @Before
  public void createTable() {
    yt.createMounted(DEFAULT_COLUMNS);
  }

  @Test
  public void rowsAreInvisibleUntilTheCommitEvenToTheirWriter() {
    String tx = yt.beginWriting("", "{key=1;value=a}");
    yt.assertTable("");
    yt.lookup(tx, "{key=1}").assertRows("");
    yt.commit(tx).assertOk();
    yt.assertTable("{key=1;value=a}");
  }

  @Test
  public void aTransactionReadsTheSnapshotOfItsStart() {
    String reader = yt.begin();
    yt.insert("", "{key=1;value=a}").assertOk();
    yt.lookup(reader, "{key=1}").assertRows("");
    yt.select(reader, "* from [//tmp/t]").assertRows("");
  }

  @Test
  public void theLaterOfTwoWritersLosesAltogether() {
    String winner = yt.beginWriting("", "{key=0;value=a}");
    String loser = yt.beginWriting("", "{key=5;value=b}");
    yt.delete(loser, "{key=0}").assertOk();
    yt.commit(winner).assertOk();
    Response conflict = yt.commit(loser);
    conflict.assertFails(1700, "Row lock conflict");
    assertEquals(1, conflict.error().code());
    assertEquals(YsonParser.parse("[0]"), conflict.error().decisive().attributes().get("key"));
    yt.assertTable("{key=0;value=a}");
  }

  @Test
  public void deletingAnAbsentKeyStillConflicts() {
    String loser = yt.beginWriting("", "{key=0;value=a}");
    yt.delete("", "{key=0}").assertOk();
    yt.commit(loser).assertFails(1700, "conflict");
  }

  @Test
  public void aFinishedTransactionIsForgottenHoweverItEnded() {
    String committed = yt.beginWriting("", "{key=1;value=a}");
    String failed = yt.beginWriting("", "{key=2;value=2}");
    String aborted = yt.beginWriting("", "{key=3;value=c}");
    String expired = yt.begin("timeout=0");
    yt.http.call("ping_transaction", committed).assertOk();
    yt.commit(committed).assertOk();
    yt.commit(failed).assertFails(307, "Invalid type");
    yt.http.call("abort_transaction", aborted).assertOk();
    for (String tx : List.of(committed, failed, aborted, expired)) {
      yt.commit(tx).assertFails(11000, "is not found");
    }
    yt.assertTable("{key=1;value=a}");
  }

  @Test
  public void emptyTransactionsAndRequestsSucceed() {
    assertEquals("uint64", yt.commit(yt.begin()).node().get("primary_commit_timestamp").kind());
    assertEquals("", yt.insert("", "").assertOk().text());
    assertEquals(Map.of(), yt.delete("", "").node().asMap());
  }

  @Test
  public void anEarlierTimestampShowsADeletedRow() {
    yt.insert("", "{key=1;value=a}").assertOk();
    String then =
        "timestamp="
            + yt.http.call("generate_timestamp", "").node().get("timestamp").asLong()
            + "u;";
    yt.delete("", "{key=1}").assertOk();
    yt.lookup(then, "{key=1}").assertRows("{key=1;value=a}");
    yt.select(then, "* from [//tmp/t]").assertRows("{key=1;value=a}");
    yt.assertTable("");
  }

  @Test
  public void changesToOneKeyMergeInOrder() {
    yt.createMounted(KEY + "{name=a;type=int64};{name=n;type=int64;aggregate=sum}");
    yt.insert("", "{key=1;a=1;n=100};{key=2;a=2}").assertOk();
    String tx = yt.begin();
    yt.delete(tx, "{key=1}").assertOk();
    yt.insert(tx + UPDATE + AGGREGATE, "{key=1;n=2};{key=1;n=3};{key=2;n=1}").assertOk();
    yt.delete(tx, "{key=2}").assertOk();
    yt.commit(tx).assertOk();
    yt.assertTable("{key=1;a=#;n=5}");
  }

  @Test
  public void sequenceNumbersOrderRequestsAndAGapFailsTheCommit() {
    String tx = yt.beginWriting("sequence_number=1", "{key=1;value=second}");
    yt.insert(tx + "sequence_number=0", "{key=1;value=first}").assertOk();
    yt.commit(tx).assertOk();
    tx = yt.beginWriting("sequence_number=0", "{key=3}");
    yt.insert(tx + "sequence_number=0", "{key=1;value=again}").assertFails(1, "has been used");
    yt.commit(tx).assertFails(11000, "is not found");
    yt.commit(yt.beginWriting("sequence_number=1", "{key=2}")).assertFails(101, "0 is missing");
    yt.assertTable("{key=1;value=second}");
  }

  @Test
  public void aTransactionIsAtomicAcrossTables() {
    yt.emulator.createTable("//tmp/other", "[" + DEFAULT_COLUMNS + "]");
    String tx = yt.beginWriting("", "{key=1;value=a}");
    yt.http.call("insert_rows", tx + "path=\"//tmp/other\"", "{key=1}").assertOk();
    yt.emulator.execute("freeze_table", "{path=\"//tmp/other\"}");
    yt.commit(tx).assertFails(1702, "frozen");
    yt.assertTable("");
  }

  @Test
  public void differentLockGroupsDoNotConflictButAnOverwriteTakesThemAll() {
    yt.createMounted(LOCK_GROUPS);
    String first = yt.beginWriting(UPDATE, "{key=1;a=1}");
    String second = yt.beginWriting(UPDATE, "{key=1;b=2}");
    String overwrite = yt.beginWriting("", "{key=1;c=3}");
    yt.commit(first).assertOk();
    yt.commit(second).assertOk();
    yt.commit(overwrite).assertFails(1700, "conflict");
    yt.assertTable("{key=1;a=1;b=2;c=#}");
  }

  @Test
  public void aStrongSharedLockBeatsAConcurrentWriterAndAWeakOneDoesNot() {
    yt.createMounted(LOCK_GROUPS);
    String locker = yt.begin();
    String loser = yt.beginWriting(UPDATE, "{key=1;a=1}");
    String winner = yt.beginWriting(UPDATE, "{key=1;b=2}");
    yt.http.call("lock_rows", PATH + locker + "locks=[a]", "{key=1}").assertOk();
    yt.http
        .call("lock_rows", PATH + locker + "locks=[b];lock_type=shared_weak", "{key=1}")
        .assertOk();
    yt.commit(locker).assertOk();
    yt.assertTable("");
    yt.commit(loser).assertFails(1700, "conflict");
    yt.commit(winner).assertOk();
  }

  @Test
  public void sharedWritesConflictOnlyWithExclusiveOnes() {
    yt.createMounted(LOCK_GROUPS);
    String first = yt.beginWriting(SHARED, "{key=1;a=1}");
    String exclusive = yt.beginWriting(UPDATE, "{key=1;a=9}");
    String second = yt.beginWriting(SHARED, "{key=1;a=2}");
    yt.commit(first).assertOk();
    yt.commit(exclusive).assertFails(1700, "conflict");
    yt.commit(second).assertOk();
    yt.assertTable("{key=1;a=2;b=#;c=#}");
  }

  @Test
  public void tableAndTransactionMustAgreeOnAtomicity() {
    yt.insert("atomicity=none", "{key=1}").assertFails(1, "Invalid atomicity mode");
    yt.createMounted(DEFAULT_COLUMNS, "atomicity=none");
    yt.insert("", "{key=1}").assertFails(1, "Invalid atomicity mode");
    yt.emulator.insertRows(TABLE, "{key=2}");
    yt.assertTable("{key=2;value=#}");
  }

  @Test
  public void concurrentReadModifyWriteLosesNoUpdate() throws Exception {
    yt.createMounted(KEY + "{name=n;type=int64}");
    yt.insert("", "{key=1;n=0}").assertOk();
    ExecutorService writers = Executors.newFixedThreadPool(8);
    try {
      Callable<Integer> writer = () -> increment(25);
      int committed = 0;
      for (Future<Integer> result : writers.invokeAll(Collections.nCopies(8, writer))) {
        committed += result.get();
      }
      assertThat(committed, greaterThanOrEqualTo(25));
      yt.assertTable("{key=1;n=" + committed + "}");
    } finally {
      writers.shutdownNow();
    }
  }

  private int increment(int attempts) throws IOException {
    int committed = 0;
    try (RawHttp http = yt.connect()) {
      for (int i = 0; i < attempts; i++) {
        String id =
            http.call("start_transaction", "type=tablet").node().get("transaction_id").asString();
        String tx = PATH + "transaction_id=\"" + id + "\"";
        String row = http.call("lookup_rows", tx, "{key=1}").assertOk().text();
        long next = YsonParser.parse("[" + row + "]").asList().get(0).get("n").asLong() + 1;
        http.call("insert_rows", tx, "{key=1;n=" + next + "}").assertOk();
        committed += http.call("commit_transaction", tx).status == 200 ? 1 : 0;
      }
    }
    return committed;
  }
}
