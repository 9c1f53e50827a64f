package io.github.ytbeam.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.hasItems;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.matchesPattern;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.Assert.assertEquals;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtQuirk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.Test;

public class CheckCommandTest {
  @Test
  public void aPlainEmulatorPassesEveryCheckAndIsLeftAsItWas() {
    try (YtEmulator emulator = YtEmulator.builder().withToken("any-token").start()) {
      String address = emulator.address().replace("http://", "");

      List<String> lines = Run.of("check", "--ytProxy=" + address, "--root=//tmp/").succeeded();

      assertThat(lines.subList(0, lines.indexOf("")), everyItem(startsWith("OK ")));
      assertThat(
          lines,
          hasItems(
              startsWith("OK column types 34 types"),
              startsWith("OK consumers"),
              is("Java: YtConnection.to(\"" + address + "\")")));
      assertThat(lines, not(hasItem(containsString("any-token"))));
      assertEquals(List.of(), emulator.list("//tmp"));
      assertEquals("[]", emulator.execute("list_queue_consumer_registrations", "{}"));
    }
  }

  @Test
  public void eachQuirkIsNamedAndNoOtherIs() {
    Map<YtQuirk, List<String>> causes =
        Map.of(
            YtQuirk.PERMISSIONS,
                List.of(
                    "FAIL mounting .*lacks the permission mount on //tmp.*yt set '//tmp/@acl/end'.*"),
            YtQuirk.BUNDLES,
                List.of("FAIL mounting .*The bundle \"default\" has no cells.*\\[pipelines]"),
            YtQuirk.MASTER_LIMIT, List.of("NOTE master's limit .*100 reads a second.*"),
            YtQuirk.LARGE_CYPRESS, List.of("NOTE size of the tree .*1,210,000 nodes.*"),
            YtQuirk.STALE_SCHEMAS, List.of("NOTE schema changes .*old schema.*"),
            YtQuirk.UNREACHABLE_PROXIES,
                List.of(
                    "NOTE discovery .*cannot be reached.*--httpNetwork=external",
                    "NOTE RPC .*--rpcNetwork=external"),
            YtQuirk.BALANCER, List.of("NOTE HTTP transactions .* is a balancer that spreads.*"),
            YtQuirk.EXPIRING_ROWS, List.of("NOTE expiry Rows expire.*"));
    for (YtQuirk quirk : YtQuirk.values()) {
      try (YtEmulator emulator = YtEmulator.builder().withQuirks(quirk).start()) {
        Run run = check(emulator);

        List<String> remarks = remarksOf(run);
        assertThat(run.out(), remarks, hasSize(causes.get(quirk).size()));
        causes.get(quirk).forEach(cause -> assertThat(remarks, hasItem(matchesPattern(cause))));
        assertEquals(causes.get(quirk).get(0).startsWith("FAIL") ? 1 : 0, run.status());
        assertEquals(List.of(), emulator.list("//tmp"));
      }
    }
  }

  @Test
  public void theFlagsThatItPrintsServeALoad() throws IOException {
    try (YtEmulator emulator = YtEmulator.builder().withAllQuirks().start()) {
      List<String> flags =
          Splitter.on(' ')
              .splitToList(
                  Iterables.getLast(check(emulator).out().lines().toList())
                      .replace("Flags:", "")
                      .strip());
      emulator.createTable("//tmp/orders", Files.readString(Path.of("data/orders.schema.yson")));

      Run.of(
              Stream.concat(
                      Stream.of("load", "--input=data/orders.jsonl", "--table=//tmp/orders"),
                      flags.stream())
                  .toList())
          .succeeded();

      assertThat(flags, contains(startsWith("--ytProxy="), is("--httpNetwork=external")));
      assertThat(emulator.readTable("//tmp/orders"), hasSize(200));
    }
  }

  @Test
  public void aMistakeInTheSetUpEndsItWithTheRemedy() {
    try (YtEmulator emulator = YtEmulator.builder().withToken("another-token").start()) {
      assertThat(
          remarksOf(check(emulator)),
          contains(startsWith("FAIL token The token was missing or refused")));
      assertThat(
          remarksOf(
              Run.of(
                  "check",
                  "--root=//tmp",
                  "--ytProxy=" + emulator.address().replace("http", "https"))),
          contains(startsWith("FAIL address and TLS")));
    }
    try (YtEmulator emulator = YtEmulator.builder().withQuirks(YtQuirk.PERMISSIONS).start()) {
      assertThat(
          remarksOf(Run.of("check", "--root=//tmp/none", "--ytProxy=" + emulator.address())),
          contains(containsString("//tmp/none does not exist")));
      assertThat(
          remarksOf(Run.of("check", "--root=//home", "--ytProxy=" + emulator.address())),
          contains(
              containsString("lacks the permission write on //home"),
              containsString("lacks the permission mount on //home")));
    }
    try (YtEmulator emulator = YtEmulator.builder().withQuirks(YtQuirk.BALANCER).start()) {
      assertThat(
          remarksOf(
              Run.of(
                  "check",
                  "--root=//tmp",
                  "--ytProxy=" + emulator.address(),
                  "--proxyDiscovery=false")),
          contains(
              containsString("Drop --proxyDiscovery=false"),
              containsString("drop --proxyDiscovery=false")));
    }
    Run.of("check", "--ytProxy=localhost").failedWith("--root=PATH is needed");
  }

  private static Run check(YtEmulator emulator) {
    return Run.of("check", "--ytProxy=" + emulator.address(), "--root=//tmp");
  }

  private static List<String> remarksOf(Run run) {
    return run.out()
        .replaceAll("\n +- ", " - ")
        .lines()
        .filter(line -> line.startsWith("NOTE") || line.startsWith("FAIL"))
        .map(line -> line.replaceAll(" +", " "))
        .toList();
  }
}
