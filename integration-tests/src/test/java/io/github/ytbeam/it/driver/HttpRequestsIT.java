package io.github.ytbeam.it.driver;

import static org.junit.Assert.assertEquals;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.Rule;
import org.junit.Test;

/**
 * Our HTTP client's requests, as sent, in the driver: the parser that a real HTTP proxy uses. It
 * ignores a parameter that it does not know, so each must be seen to make a difference.
 */
public class HttpRequestsIT {
  /** The settings whose absence changes no RPC request, and why. */
  private static final Set<String> UNCHECKED =
      Set.of(
          // The driver makes every tablet transaction sticky, whatever it is told.
          "start_transaction sticky",
          // Its parser reads text and binary YSON alike.
          "insert_rows @format",
          "delete_rows @format",
          "lookup_rows @format",
          // It converts no null in a key. The same header is checked with insert_rows.
          "delete_rows @enable_null_to_yson_entity_conversion",
          "lookup_rows @enable_null_to_yson_entity_conversion");

  @Rule public final Bench bench = new Bench();

  @Test
  public void theyHaveTheSameEffectInTheDriver() throws Exception {
    for (Operation operation : Iterables.concat(Operation.ALL, List.of(Operation.MIXED))) {
      Bench.Run<HttpRequest> ours = bench.overHttp(operation);
      assertEquals(operation.name(), ours.effect(), bench.throughDriver(ours.requests()).effect());
    }
  }

  @Test
  public void leavingOutAnySettingChangesWhatTheDriverSends() throws Exception {
    Set<String> sent = new TreeSet<>();
    Set<String> noticed = new TreeSet<>();
    for (Operation operation : Operation.ALL) {
      List<HttpRequest> requests = bench.overHttp(operation).requests();
      List<RpcRequest> whole = bench.sentByDriver(requests);
      assertEquals("Two equal runs must not differ", whole, bench.sentByDriver(requests));
      for (int i = 0; i < requests.size(); i++) {
        for (String setting : requests.get(i).settings()) {
          String name = requests.get(i).command() + " " + setting;
          List<HttpRequest> changed = new ArrayList<>(requests);
          changed.set(i, requests.get(i).without(setting));
          sent.add(name);
          // A setting that has its default value here gets another in some other operation.
          if (!noticed.contains(name) && !whole.equals(bench.sentByDriver(changed))) {
            noticed.add(name);
          }
        }
      }
    }
    assertEquals(UNCHECKED, Sets.difference(sent, noticed));
  }
}
