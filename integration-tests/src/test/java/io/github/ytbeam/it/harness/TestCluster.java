package io.github.ytbeam.it.harness;

import io.github.ytbeam.YtConnection;
import io.github.ytbeam.emulator.YtEmulator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;

/**
 * The cluster of one test: that in {@code -Dyt.cluster}, or else a new emulator. Its methods are
 * those of {@link YtEmulator} that a real cluster can do too.
 */
public interface TestCluster extends AutoCloseable {
  static TestCluster start() {
    return start(YtEmulator.builder());
  }

  /** Takes the options of the emulator that serves if no cluster is named. */
  static TestCluster start(YtEmulator.Builder emulator) {
    return RealCluster.isNamed() ? new RealCluster() : of(emulator.start());
  }

  static TestCluster of(YtEmulator emulator) {
    return new EmulatedCluster(emulator);
  }

  /**
   * Moves the paths in a text that begin with the folder {@code tmp} or {@code home} to the tests'
   * own folder on a real cluster. Every path of a test must pass through here.
   */
  static String rooted(String text) {
    return RealCluster.isNamed()
        ? text.replaceAll("/(?=/(tmp|home)\\b)", Matcher.quoteReplacement(RealCluster.FOLDER))
        : text;
  }

  default boolean isReal() {
    return this instanceof RealCluster;
  }

  /** Returns the address with its scheme, as messages show it. It may not suffice to connect. */
  String address();

  YtConnection connection();

  /** Returns {@link #connection} as the options of a transform in YAML or Python. */
  Map<String, Object> portableConnection();

  /** Skips the test on a real cluster, which can be neither made to fail nor looked into. */
  YtEmulator emulator();

  /** Runs a part of a test that the rest can do without, and leaves it out on a real cluster. */
  default void ifEmulated(Consumer<YtEmulator> part) {
    if (!isReal()) {
      part.accept(emulator());
    }
  }

  /** Returns what a later assertion needs from the emulator, and nothing on a real cluster. */
  default <T> Optional<T> fromEmulator(Function<YtEmulator, T> look) {
    return isReal() ? Optional.empty() : Optional.of(look.apply(emulator()));
  }

  default void createTable(String path, String schema) {
    createTable(path, schema, 1);
  }

  void createTable(String path, String schema, int tablets);

  void createQueue(String path, String schema, int tablets);

  void createStaticTable(String path, String schema);

  void createConsumer(String consumer, String queue);

  void reshardTable(String path, int tablets);

  void reshardTable(String path, String pivotKeys);

  void alterTable(String path, String schema);

  void insertRows(String path, String rows);

  void trimRows(String path, int tablet, long count);

  List<Map<String, Object>> readTable(String path);

  List<Map<String, Object>> selectRows(String query);

  Map<Integer, Long> consumerOffsets(String consumer, String queue);

  List<String> list(String path);

  String execute(String command, String parameters);

  @Override
  void close();
}
