package io.github.ytbeam.it.types;

import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.YtConnection;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.it.harness.TestCluster;
import io.github.ytbeam.sorted.YtSortedTableIO;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.rules.ExternalResource;

/** One table on a cluster that lives as long as a test. */
final class TestTable extends ExternalResource {
  static final String PATH = rooted("//home/test/table");
  static final String TOKEN = "token-for-the-emulator";
  private static final String EXPECTED = rooted("//home/test/expected");

  private TestCluster cluster;

  @Override
  protected void before() {
    cluster = TestCluster.start(YtEmulator.builder().withToken(TOKEN));
  }

  @Override
  protected void after() {
    cluster.close();
  }

  TestCluster cluster() {
    return cluster;
  }

  YtConnection connection() {
    return cluster.isReal()
        ? cluster.connection()
        : cluster.connection().withTokenSupplier(() -> TOKEN);
  }

  void create(String schema, int tablets) {
    cluster.createTable(PATH, schema, tablets);
    cluster.createTable(EXPECTED, schema);
  }

  <T> YtSortedTableIO.Write<T> write() {
    return YtSortedTableIO.<T>write().withConnection(connection()).to(PATH);
  }

  /** Compares the table, key by key, with a twin that is given these YSON rows directly. */
  void assertHolds(List<String> rows) {
    cluster.insertRows(EXPECTED, String.join(";", rows));
    List<Map<String, Object>> expected = cluster.readTable(EXPECTED);
    List<Map<String, Object>> actual = cluster.readTable(PATH);
    assertEquals("rows", rows.size(), actual.size());
    for (int i = 0; i < rows.size(); i++) {
      for (Map.Entry<String, Object> cell : expected.get(i).entrySet()) {
        Object found = actual.get(i).get(cell.getKey());
        if (!Objects.deepEquals(cell.getValue(), found)) {
          throw new AssertionError("Row " + i + " should have " + cell + " but has " + found);
        }
      }
    }
  }
}
