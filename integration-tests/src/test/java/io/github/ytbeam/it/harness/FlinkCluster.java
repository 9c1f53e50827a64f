package io.github.ytbeam.it.once;

import static com.google.common.collect.MoreCollectors.onlyElement;
import static io.github.ytbeam.it.harness.Conditions.await;
import static org.junit.Assert.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.collect.Streams;
import io.github.ytbeam.it.harness.Conditions;
import io.github.ytbeam.it.harness.Jvm;
import io.github.ytbeam.it.harness.Mode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.apache.beam.runners.flink.FlinkPipelineOptions;

/** A Flink session cluster on loopback, whose daemons are processes of their own. */
final class FlinkCluster implements AutoCloseable {
  private static final String CONFIG =
      """
      jobmanager.rpc.address: 127.0.0.1
      jobmanager.rpc.port: %d
      rest.port: %d
      io.tmp.dirs: %s
      web.tmpdir: %3$s
      execution.checkpointing.dir: %s
      restart-strategy.type: fixed-delay
      restart-strategy.fixed-delay.attempts: 100
      restart-strategy.fixed-delay.delay: 500 ms
      heartbeat.interval: 500
      heartbeat.timeout: 20000
      taskmanager.numberOfTaskSlots: 1
      taskmanager.cpu.cores: 1
      taskmanager.memory.task.heap.size: 384m
      taskmanager.memory.task.off-heap.size: 0b
      taskmanager.memory.framework.heap.size: 128m
      taskmanager.memory.framework.off-heap.size: 128m
      taskmanager.memory.managed.size: 128m
      taskmanager.memory.network.min: 64m
      taskmanager.memory.network.max: 64m
      taskmanager.memory.jvm-metaspace.size: 256m
      taskmanager.memory.jvm-overhead.min: 192m
      taskmanager.memory.jvm-overhead.max: 192m
      """;

  private final Path folder;
  private final String configDir;
  private final int restPort = freePort();
  private final HttpClient http = HttpClient.newHttpClient();
  private final Jvm jobManager;
  private final Deque<Jvm> taskManagers = new ArrayDeque<>();

  FlinkCluster(Path folder) throws IOException {
    this.folder = folder;
    String settings =
        CONFIG.formatted(freePort(), restPort, folder, folder.resolve("checkpoints").toUri());
    configDir = Mode.FLINK_STREAMING.flinkOptions(settings).getFlinkConfDir();
    jobManager = daemon("org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint");
  }

  void addTaskManager() throws IOException {
    taskManagers.add(daemon("org.apache.flink.runtime.taskexecutor.TaskManagerRunner"));
  }

  /** Sends SIGKILL to the oldest TaskManager, and starts another. */
  void replaceTaskManager() throws IOException {
    taskManagers.remove().close();
    addTaskManager();
  }

  /** Returns options for a detached job. The daemons already have all its classes. */
  FlinkPipelineOptions options(int parallelism) throws IOException {
    await("the slots are there", () -> get("/overview").path("slots-total").asInt() >= parallelism);
    Path emptyJar = folder.resolve("job.jar");
    new JarOutputStream(Files.newOutputStream(emptyJar), new Manifest()).close();
    FlinkPipelineOptions options = Mode.FLINK_STREAMING.options().as(FlinkPipelineOptions.class);
    options.setFlinkMaster("127.0.0.1:" + restPort);
    options.setFlinkConfDir(configDir);
    options.setFilesToStage(List.of(emptyJar.toString()));
    options.setAttachedMode(false);
    options.setParallelism(parallelism);
    options.setMaxParallelism(16);
    options.setNumberOfExecutionRetries(-1);
    return options;
  }

  /** Returns how often the job that is running has been restored from a checkpoint. */
  int restores() {
    return get("/jobs/" + job() + "/checkpoints").at("/counts/restored").asInt();
  }

  /** Stops the job that is running, and returns its savepoint. */
  String stop(boolean drain) throws IOException {
    String job = "/jobs/" + job();
    await("all tasks run", () -> get(job).path("status-counts").path("RUNNING").asInt() > 0);
    String body =
        "{\"targetDirectory\":\"%s\",\"drain\":%s}"
            .formatted(folder.resolve("savepoints").toUri(), drain);
    String request =
        send(request(job + "/stop").POST(HttpRequest.BodyPublishers.ofString(body)))
            .path("request-id")
            .asText();
    String status = job + "/savepoints/" + request;
    await("the job has stopped", () -> get(status).at("/status/id").asText().equals("COMPLETED"));
    JsonNode result = get(status).path("operation");
    assertTrue(result.toString(), result.has("location"));
    await("the job has finished", () -> get(job).path("state").asText().equals("FINISHED"));
    return result.get("location").asText();
  }

  @Override
  public void close() {
    taskManagers.forEach(Jvm::close);
    jobManager.close();
  }

  private String job() {
    return Streams.stream(get("/jobs").path("jobs"))
        .filter(job -> !job.path("status").asText().equals("FINISHED"))
        .collect(onlyElement())
        .get("id")
        .asText();
  }

  private JsonNode get(String path) {
    try {
      return send(request(path));
    } catch (IOException notListeningYet) {
      return MissingNode.getInstance();
    }
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + restPort + path))
        .version(HttpClient.Version.HTTP_1_1)
        .timeout(Conditions.PATIENCE);
  }

  private JsonNode send(HttpRequest.Builder request) throws IOException {
    try {
      return new ObjectMapper()
          .readTree(http.send(request.build(), HttpResponse.BodyHandlers.ofString()).body());
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private Jvm daemon(String mainClass) throws IOException {
    return new Jvm("512m", mainClass, "--configDir", configDir);
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
