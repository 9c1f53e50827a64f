package io.github.ytbeam.emulator;

import static org.junit.Assert.assertEquals;

import io.github.ytbeam.emulator.RawHttp.Response;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.util.List;
import java.util.Map;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;

public class ConsumersTest {
  private static final String BOTH = "queue_path=\"//tmp/t\";consumer_path=\"//tmp/c\";";
  private static final String PARTITION = BOTH + "partition_index=0;";

  @Rule public final TestCluster yt = new TestCluster();

  @Before
  public void createQueueAndConsumer() {
    yt.emulator.createQueue("//tmp/t", "[{name=n;type=int64}]", 1);
    yt.emulator.insertRows("//tmp/t", "{n=1};{n=2}");
    yt.emulator.createConsumer("//tmp/c", "//tmp/t");
  }

  @Test
  public void aPullStartsAtTheStoredOffsetAndLeavesIt() {
    assertEquals(Map.of(), offsets());
    advance("new_offset=1").assertOk();
    for (String command : List.of("pull_queue_consumer", "pull_consumer")) {
      yt.http.call(command, PARTITION).assertRows("{\"$tablet_index\"=0;\"$row_index\"=1;n=2}");
    }
    yt.http.call("pull_queue_consumer", PARTITION + "offset=2").assertRows("");
    assertEquals(Map.of(0, 1L), offsets());
  }

  @Test
  public void anOldOffsetMakesTheAdvanceConditional() {
    advance("old_offset=0;new_offset=2").assertOk();
    advance("old_offset=0;new_offset=1").assertFails(3100, "found offset 2");
    advance("new_offset=-1").assertFails(1, "cannot be negative");
    yt.http.call("advance_consumer", PARTITION + "new_offset=1;client_side=%true").assertOk();
    assertEquals(Map.of(0, 1L), offsets());
  }

  @Test
  public void anAdvanceInATransactionLosesToAnEarlierCommit() {
    String transaction = yt.begin();
    advance(transaction + "old_offset=0;new_offset=2").assertOk();
    advance("old_offset=0;new_offset=1").assertOk();
    yt.commit(transaction).assertFails(1700, "Row lock conflict");
    assertEquals(Map.of(0, 1L), offsets());
  }

  @Test
  public void theRowHasTheClustersNameAndTheResolvedPath() {
    String byId = "queue_" + yt.pathById() + "consumer_path=\"emulator://tmp/c\";";
    yt.http.call("advance_queue_consumer", byId + "partition_index=0;new_offset=2").assertOk();
    yt.select("", "* from [//tmp/c]")
        .assertRows(
            "{queue_cluster=emulator;queue_path=\"//tmp/t\";partition_index=0u;offset=2u;meta={}}");
    for (String name : List.of("cluster_name", "cluster_connection/cluster_name")) {
      assertEquals(
          Yson.of("emulator"),
          yt.http.call("get", "path=\"//sys/@" + name + "\"").node().get("value"));
    }
  }

  @Test
  public void onlyAnAdvanceOnTheClientsSideNeedsNoRegistration() {
    assertEquals(
        YsonParser.parse(
            """
            [{queue_path=<cluster=emulator>"//tmp/t";consumer_path=<cluster=emulator>"//tmp/c";
              vital=%true;partitions=#}]
            """),
        yt.http.call("list_queue_consumer_registrations", "queue_path=\"//tmp/t\"").node());
    yt.http.call("unregister_queue_consumer", BOTH).assertOk();
    assertEquals(List.of(), yt.http.call("list_queue_consumer_registrations", "").node().asList());
    yt.http.call("pull_queue_consumer", PARTITION).assertFails(901, "is not registered");
    advance("new_offset=1").assertFails(901, "is not registered");
    advance("new_offset=1;client_side=%true").assertOk();
  }

  @Test
  public void otherTablesAndClustersAreRefused() {
    yt.emulator.createTable("//tmp/s", TestCluster.DEFAULT_SCHEMA);
    String sorted = "queue_path=\"//tmp/t\";consumer_path=\"//tmp/s\";";
    yt.http.call("register_queue_consumer", sorted + "vital=%false").assertOk();
    yt.http
        .call("advance_queue_consumer", sorted + "partition_index=0;new_offset=1")
        .assertFails(1, "valid consumer schema");
    yt.http
        .call(
            "pull_queue_consumer", "queue_path=<cluster=east>\"//tmp/t\";consumer_path=\"//tmp/c\"")
        .assertFails(1, "other clusters");
  }

  private Response advance(String parameters) {
    return yt.http.call("advance_queue_consumer", PARTITION + parameters);
  }

  private Map<Integer, Long> offsets() {
    return yt.emulator.consumerOffsets("//tmp/c", "//tmp/t");
  }
}
