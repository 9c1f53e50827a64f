package io.github.ytbeam.it.cluster;

import io.github.ytbeam.Clusters;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.it.harness.Conditions;
import io.github.ytbeam.it.harness.TestCluster;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.protocol.yson.YsonText;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.junit.rules.ExternalResource;

/** A test's cluster, with our client for it. */
public final class ClusterRule extends ExternalResource {
  private final UnaryOperator<YtConnection> options;
  private TestCluster cluster;
  private YtConnection connection;
  private Lease<YtClient> client;

  public ClusterRule(UnaryOperator<YtConnection> options) {
    this.options = options;
  }

  @Override
  protected void before() {
    cluster = TestCluster.start();
    connection = options.apply(cluster.connection());
    client = new Clusters(connection).resolve(null).client();
  }

  @Override
  protected void after() {
    client.close();
    cluster.close();
  }

  public YtConnection connection() {
    return connection;
  }

  public YtClient client() {
    return client.get();
  }

  /** Skips the test on a real cluster, which cannot be made to fail. */
  public YtEmulator emulator() {
    return cluster.emulator();
  }

  public void ifEmulated(Consumer<YtEmulator> part) {
    cluster.ifEmulated(part);
  }

  /** Creates and mounts a table, and returns its path. */
  public String createTable(String name, String schema, String moreAttributes) throws Exception {
    String path = TestCluster.rooted("//tmp/") + name;
    client()
        .createTable(
            path,
            YsonParser.parse("{dynamic=%true;schema=" + schema + ";" + moreAttributes + "}")
                .asMap());
    client().mountTable(path);
    Conditions.await(
        path + " is mounted",
        () ->
            cluster
                .execute(
                    "get",
                    YsonText.write(Yson.of(Map.of("path", Yson.of(path + "/@tablet_state")))))
                .contains("\"mounted\""));
    return path;
  }

  /** Returns the rows of a table that has the column {@code id}, in its order. */
  public List<Yson> read(String columns, String path) throws Exception {
    return client().selectRows(columns + " from [" + path + "] order by id limit 100000", Map.of());
  }

  public static List<Yson> rows(String fragment) {
    return YsonParser.parse("[" + fragment + "]").asList();
  }
}
