package io.github.ytbeam.it.driver;

import static java.util.Comparator.comparing;
import static org.junit.Assert.assertEquals;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.Rule;
import org.junit.Test;

/**
 * Our RPC client's requests, against those that the driver makes when it is given the same
 * operations as commands. Rows must be equal, and fields too unless they are explained here.
 */
public class RpcRequestsIT {
  /** Patterns for {@code method field: ours | the driver's}, where a dash is an absent field. */
  private record Explained(String why, List<String> patterns) {
    Explained(String why, String... patterns) {
      this(why, List.of(patterns));
    }
  }

  private static final List<Explained> EXPLAINED =
      List.of(
          new Explained(
              "The driver spells out defaults, which the server assumes for an absent field",
              "StartTransaction body.(5|10): - \\| 0",
              "StartTransaction body.(7|8): - \\| 1",
              "CommitTransaction body.101: - \\| \"\"",
              "ModifyRows body.5: - \\| 090{16}110{16}",
              "ModifyRows body.(7|10): - \\| 0(,0)*",
              "(Lookup|Select)Rows body.3: - \\| " + 0x3fffffffffffff01L,
              "LookupRows body.(7|8|10|11): - \\| 0",
              "(LookupRows body.106|SelectRows body.25): - \\| 0800",
              "SelectRows body.(8|12|16|17|20): - \\| 0",
              "SelectRows body.(9|19|21|22): - \\| 1",
              "SelectRows body.6: - \\| 200000",
              "SelectRows body.10: - \\| " + Integer.MAX_VALUE,
              "SelectRows body.14: - \\| -1",
              "SelectRows body.104: - \\| 080010001800"),
          new Explained(
              "A start time, a trace, a type of service and a user agent are for diagnosis",
              "\\w+ header.7: - \\| the time",
              "\\w+ header.106: - \\| a trace",
              "\\w+ header.14: - \\| 0",
              "\\w+ header.18: \"ytbeam\" \\| \"yt-cpp/.*\""),
          new Explained(
              "The driver probes a proxy before use and pings; we do neither, and take a longer lease",
              "(Discover|PingTransaction): - \\| called",
              "StartTransaction body.2: 60000000 \\| 30000000"),
          new Explained(
              "We give up sooner on the calls that carry no rows and commit nothing",
              "(StartTransaction|AbortTransaction|GetTableMountInfo) header.10: about 20 s \\| about 30 s"),
          new Explained(
              "This driver asks for mount info in a legacy envelope whatever its settings",
              "GetTableMountInfo header.(23|24): 0 \\| -"),
          new Explained(
              "The driver adds a lookup's columns to its name table, which the server does anyway",
              "LookupRows body.200.3: 0a026964 \\| 0a026964,0a05746f74616c"));

  @Rule public final Bench bench = new Bench();

  @Test
  public void theyDifferOnlyWhereThatIsExplained() throws Exception {
    List<RpcRequest> allOurs = new ArrayList<>();
    List<RpcRequest> allTheirs = new ArrayList<>();
    Set<String> differences = new TreeSet<>();
    for (Operation operation : Operation.ALL) {
      Bench.Run<RpcRequest> ours = bench.overRpc(operation);
      Bench.Run<RpcRequest> theirs = bench.throughDriver(bench.overHttp(operation).requests());
      assertEquals(operation.name(), theirs.effect(), ours.effect());
      differences.addAll(
          compare(
              RpcRequest.inForeground(ours.requests()),
              RpcRequest.inForeground(theirs.requests())));
      allOurs.addAll(ours.requests());
      allTheirs.addAll(theirs.requests());
    }
    differences.addAll(compare(mountInfo(allOurs), mountInfo(allTheirs)));
    for (String method : Sets.symmetricDifference(methods(allOurs), methods(allTheirs))) {
      differences.add(
          method + (methods(allOurs).contains(method) ? ": called | -" : ": - | called"));
    }

    List<String> patterns = EXPLAINED.stream().flatMap(each -> each.patterns().stream()).toList();
    assertEquals(
        "Differences that are not explained",
        List.of(),
        differences.stream().filter(found -> patterns.stream().noneMatch(found::matches)).toList());
    assertEquals(
        "Explanations that are no longer needed",
        List.of(),
        patterns.stream()
            .filter(pattern -> differences.stream().noneMatch(found -> found.matches(pattern)))
            .toList());
  }

  @Test
  public void aMixedRequestHoldsTheRowsOfTheDriversSeveral() throws Exception {
    Bench.Run<RpcRequest> ours = bench.overRpc(Operation.MIXED);
    Bench.Run<RpcRequest> theirs = bench.throughDriver(bench.overHttp(Operation.MIXED).requests());
    RpcRequest mixed = Iterables.getOnlyElement(only("ModifyRows", ours.requests()).toList());
    List<RpcRequest> several = only("ModifyRows", theirs.requests()).toList();

    assertEquals(theirs.effect(), ours.effect());
    assertEquals(several.stream().flatMap(each -> each.rows().stream()).toList(), mixed.rows());
    assertEquals(
        String.join(",", several.stream().map(each -> each.fields().get("body.3")).toList()),
        mixed.fields().get("body.3"));
  }

  private static List<String> compare(List<RpcRequest> ours, List<RpcRequest> theirs) {
    assertEquals(
        theirs.stream().map(RpcRequest::method).toList(),
        ours.stream().map(RpcRequest::method).toList());
    List<String> differences = new ArrayList<>();
    for (int i = 0; i < ours.size(); i++) {
      assertEquals(theirs.get(i).rows(), ours.get(i).rows());
      for (String field :
          Sets.union(ours.get(i).fields().keySet(), theirs.get(i).fields().keySet())) {
        String our = ours.get(i).fields().getOrDefault(field, "-");
        String their = theirs.get(i).fields().getOrDefault(field, "-");
        if (!our.equals(their)) {
          differences.add("%s %s: %s | %s".formatted(ours.get(i).method(), field, our, their));
        }
      }
    }
    return differences;
  }

  /** Returns one request for each table, since both clients cache the answers. */
  private static List<RpcRequest> mountInfo(List<RpcRequest> requests) {
    return only("GetTableMountInfo", requests)
        .distinct()
        .sorted(comparing(request -> request.fields().get("body.1")))
        .toList();
  }

  private static Stream<RpcRequest> only(String method, List<RpcRequest> requests) {
    return requests.stream().filter(request -> request.method().equals(method));
  }

  private static Set<String> methods(List<RpcRequest> requests) {
    return Set.copyOf(requests.stream().map(RpcRequest::method).toList());
  }
}
