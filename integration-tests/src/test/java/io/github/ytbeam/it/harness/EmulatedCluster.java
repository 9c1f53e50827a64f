package io.github.ytbeam.it.harness;

import io.github.ytbeam.YtConnection;
import io.github.ytbeam.emulator.YtEmulator;
import java.util.List;
import java.util.Map;

/** An emulator as a test's cluster. */
record EmulatedCluster(YtEmulator emulator) implements TestCluster {
  @Override
  public String address() {
    return emulator.address();
  }

  @Override
  public YtConnection connection() {
    return YtConnection.to(address());
  }

  @Override
  public Map<String, Object> portableConnection() {
    return Map.of("proxy", address());
  }

  @Override
  public void createTable(String path, String schema, int tablets) {
    emulator.createTable(path, schema, tablets);
  }

  @Override
  public void createQueue(String path, String schema, int tablets) {
    emulator.createQueue(path, schema, tablets);
  }

  @Override
  public void createStaticTable(String path, String schema) {
    emulator.createStaticTable(path, schema);
  }

  @Override
  public void createConsumer(String consumer, String queue) {
    emulator.createConsumer(consumer, queue);
  }

  @Override
  public void reshardTable(String path, int tablets) {
    emulator.reshardTable(path, tablets);
  }

  @Override
  public void reshardTable(String path, String pivotKeys) {
    emulator.reshardTable(path, pivotKeys);
  }

  @Override
  public void alterTable(String path, String schema) {
    emulator.alterTable(path, schema);
  }

  @Override
  public void insertRows(String path, String rows) {
    emulator.insertRows(path, rows);
  }

  @Override
  public void trimRows(String path, int tablet, long count) {
    emulator.trimRows(path, tablet, count);
  }

  @Override
  public List<Map<String, Object>> readTable(String path) {
    return emulator.readTable(path);
  }

  @Override
  public List<Map<String, Object>> selectRows(String query) {
    return emulator.selectRows(query);
  }

  @Override
  public Map<Integer, Long> consumerOffsets(String consumer, String queue) {
    return emulator.consumerOffsets(consumer, queue);
  }

  @Override
  public List<String> list(String path) {
    return emulator.list(path);
  }

  @Override
  public String execute(String command, String parameters) {
    return emulator.execute(command, parameters);
  }

  @Override
  public void close() {
    emulator.close();
  }
}
