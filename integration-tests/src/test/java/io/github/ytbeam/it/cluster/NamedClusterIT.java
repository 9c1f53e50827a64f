package io.github.ytbeam.it.cluster;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtQuirk;
import io.github.ytbeam.it.harness.Subprocess;
import io.github.ytbeam.it.queue.FiniteReadTest;
import io.github.ytbeam.it.statictable.StaticReadTest;
import io.github.ytbeam.it.write.ColumnsTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.Test;
import org.junit.runner.JUnitCore;

/** The suites' way of running on {@code -Dyt.cluster}, with an emulator in the cluster's place. */
public class NamedClusterIT {
  private static final String ROOT = "//home/me";
  private static final Pattern SHARED_SUITE =
      Pattern.compile("extends (SinkTest|ValuesTest|\\w+Fixture|StaticTest)\\b");
  private static final Pattern UNROOTED = Pattern.compile("\"(?:\\\\.|[^\"\\\\\\n])*(?<!:)//[a-z]");

  @Test
  public void suitesPassAndKeepToTheirRoot() throws Exception {
    try (YtEmulator emulator =
        YtEmulator.builder()
            .withQuirks(YtQuirk.PERMISSIONS, YtQuirk.UNREACHABLE_PROXIES)
            .withToken("secret")
            .start()) {
      emulator.set("//tmp/@acl", "[]");
      emulator.execute("create", "{type=map_node;path=\"" + ROOT + "\";attributes={account=tmp}}");
      emulator.grant(ROOT, "write", "remove", "mount", "register_queue_consumer");
      emulator.setMountDelay(Duration.ofMillis(50));
      ProcessBuilder junit =
          Subprocess.brief(
              Subprocess.OWN_CLASSPATH,
              JUnitCore.class.getName(),
              Stream.of(
                      ClientContractTest.class,
                      ColumnsTest.class,
                      FiniteReadTest.class,
                      StaticReadTest.class)
                  .map(Class::getName)
                  .toArray(String[]::new));
      junit
          .command()
          .addAll(
              1,
              List.of(
                  "-Dyt.cluster=" + emulator.address(),
                  "-Dyt.root=" + ROOT,
                  "-Dyt.httpNetwork=external",
                  "-Dyt.rpcNetwork=external"));
      junit.environment().put("YT_TOKEN", "secret");

      try (Subprocess suites = new Subprocess(junit)) {
        suites.awaitSuccess(Duration.ofMinutes(5));
      }

      assertThat(emulator.transactions().size(), greaterThan(50));
      assertEquals(List.of(), emulator.list(ROOT));
      assertEquals("[]", emulator.execute("list_queue_consumer_registrations", "{}"));
    }
  }

  @Test
  public void noSuiteNamesAPathOutsideItsRoot() throws IOException {
    List<Path> unrooted = new ArrayList<>();
    try (Stream<Path> files = Files.walk(Path.of("src/test/java"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        String source = Files.readString(file);
        if (!file.getParent().endsWith("quirks")
            && SHARED_SUITE.matcher(source).find()
            && !source.contains("extends ReleaseFixture")
            && UNROOTED
                .matcher(source.replaceAll("rooted\\(\\s*\"(?:\\\\.|[^\"\\\\])*\"", ""))
                .find()) {
          unrooted.add(file);
        }
      }
    }

    assertEquals("These need TestCluster.rooted()", List.of(), unrooted);
  }
}
