package io.github.ytbeam.it.deploy;

import static com.google.common.collect.ObjectArrays.concat;
import static io.github.ytbeam.it.harness.Conditions.await;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.hasSize;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.FlinkCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.ClassRule;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.junit.rules.TestRule;

/** The recipe of docs/deploying.md: the starter's jar, on daemons that have Flink's jars alone. */
public class FlinkJobIT {
  @ClassRule public static final TestRule ISOLATION = new Isolation();
  private static final String TABLE = "//tmp/events";

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void theJobJarCountsExactlyThroughAKillAndASavepoint() throws Exception {
    Path jar = Path.of("target/starter/flink/job.jar");
    Path lib = Path.of(System.getProperty("yt.flinkLib", ""));
    assertTrue("Run integration-tests/consumer-test first", Files.exists(jar));
    assertTrue(
        "Set -Dyt.flinkLib to Flink's lib folder",
        Files.exists(lib.resolve("flink-dist-1.20.3.jar")));
    Path token = Files.writeString(folder.newFile().toPath(), "secret");

    try (YtEmulator emulator = YtEmulator.builder().withToken("secret").start();
        FlinkCluster flink = new FlinkCluster(folder.newFolder().toPath(), lib + "/*")) {
      flink.addTaskManager();
      String[] job = {
        jar.toString(),
        "--runner=FlinkRunner",
        "--attachedMode=false",
        "--checkpointingInterval=1000",
        "--ytProxy=" + emulator.address(),
        "--ytTransport=RPC",
        "--tokenFile=" + token,
        "--table=" + TABLE
      };
      flink.client(concat(new String[] {"run", "--detached"}, job, String.class));
      await("events are counted", () -> counted(emulator) > 0);

      YtFault.Handle unanswered = emulator.inject(YtFault.hangAfterApplying().times(1));
      await("a commit is unanswered", () -> unanswered.hits() > 0);
      flink.replaceTaskManager();
      await("the job is restored", () -> flink.restores() > 0);
      awaitMore(emulator);
      String savepoint = flink.stop(/* drain= */ false);
      flink.client(
          concat(
              new String[] {"run", "--detached", "--fromSavepoint", savepoint}, job, String.class));
      awaitMore(emulator);
      flink.stop(/* drain= */ true);

      List<Map<String, Object>> buckets = emulator.readTable(TABLE);
      assertThat(buckets, hasSize(4));
      buckets.forEach(row -> assertEquals((Long) row.get("latest") / 4 + 1, row.get("events")));
    }
  }

  private static void awaitMore(YtEmulator emulator) {
    long before = counted(emulator);
    await("it counts on", () -> counted(emulator) > before + 200);
  }

  private static long counted(YtEmulator emulator) {
    return emulator.readTable(TABLE).stream().mapToLong(row -> (Long) row.get("events")).sum();
  }
}
