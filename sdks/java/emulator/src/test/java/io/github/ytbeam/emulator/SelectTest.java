package io.github.ytbeam.emulator;

import static io.github.ytbeam.emulator.TestCluster.KEY;

import io.github.ytbeam.emulator.RawHttp.Response;
import io.github.ytbeam.protocol.yson.YsonText;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;

public class SelectTest {
  @Rule public final TestCluster yt = new TestCluster();

  @Before
  public void fillTable() {
    yt.createMounted(KEY + "{name=city;type=string};{name=n;type=uint64}", "pivot_keys=[[];[3]]");
    yt.insert("", "{key=4;n=40};{key=1;city=Oslo;n=10};{key=3;city=Oslo};{key=2;city=Rome;n=20}")
        .assertOk();
  }

  @Test
  public void columnsAreNamedByAliasOrByTheirText() {
    select("SELECT [key], n * 2 AS twice, lower(city) FROM [//tmp/t] WHERE twice = 20")
        .assertRows("{key=1;twice=20u;\"lower(city)\"=oslo}");
    select("key + 1 as key from `//tmp/t` limit 1").assertRows("{key=2}");
  }

  @Test
  public void whereTakesTheUsualPredicates() {
    assertKeys("key in (1, 3, 9)", 1, 3);
    assertKeys("key not in (1, 3)", 2, 4);
    assertKeys("key in ()");
    assertKeys("key between 2 and 3", 2, 3);
    assertKeys("(city, key) in (('Oslo', 3), ('Rome', 1))", 3);
    assertKeys("(city, key) > ('Oslo', 1)", 2, 3);
    assertKeys("not key = 1 and n >= 20 or key <> key", 2, 4);
    assertKeys("is_prefix('Os', city) or is_substr('om', city)", 1, 2, 3);
    assertKeys("concat(city, '!') = upper('r') || 'ome!' and length(city) = 4", 2);
    assertKeys("if(key > 2, if_null(n, 0), 1) = 0", 3);
  }

  @Test
  public void nullIsTheLeastValueAndEqualsItself() {
    assertKeys("city = null", 4);
    assertKeys("n < 15", 1, 3);
    assertKeys("n is null or city is not null and key = 2", 2, 3);
    assertKeys("not is_prefix('Os', city)", 2);
  }

  @Test
  public void groupsAreFoldedFilteredAndOrdered() {
    select(
            "city, sum(1) as rows, min(key) as low, max(n) as high from [//tmp/t] group by city order by rows desc, city limit 9")
        .assertRows(
            "{city=Oslo;rows=2;low=1;high=10u};{city=#;rows=1;low=4;high=40u};{city=Rome;rows=1;low=2;high=20u}");
    select("sum(1), sum(n) + 1 as more from [//tmp/t] group by 1")
        .assertRows("{\"sum(1)\"=4;more=71u}");
    select("odd from [//tmp/t] group by key % 2 as odd having sum(n) = 10").assertRows("{odd=1}");
  }

  @Test
  public void orderOffsetAndLimitApplyInTurn() {
    select("key from [//tmp/t] order by n desc offset 1 limit 2").assertRows("{key=2};{key=1}");
  }

  @Test
  public void placeholdersAreValuesAndNeverText() {
    yt.select(
            "placeholder_values={keys=[1;2];city=\"x' or true or '\";rows=[[1;Oslo]]};",
            "key from [//tmp/t] where city = {city} or key in {keys} and (key, city) in {rows}")
        .assertRows("{key=1}");
  }

  @Test
  public void aDoublePlaceholderKeepsSixDecimalsAndALiteralAll() {
    yt.select(
            "placeholder_values={x=0.12345678};",
            "{x} as given, 0.12345678 as typed from [//tmp/t] limit 1")
        .assertRows("{given=0.123457;typed=0.12345678}");
  }

  @Test
  public void narrowingTheScanByTheKeyLosesNoRow() {
    assertKeys("key >= 2 and key < 4", 2, 3);
    assertKeys("key < 2 or key > 3", 1, 4);
    assertKeys("key = 1 or city = 'Rome'", 1, 2);
    assertKeys("key > 3 and key < 2 or key = 3", 3);
    assertKeys("not key > 2", 1, 2);
    assertKeys("2 < key", 3, 4);
    assertKeys("key > null", 1, 2, 3, 4);
    assertKeys("(key, city) > (2, 'A') and (key, city) <= (4, null)", 2, 3, 4);
  }

  @Test
  public void aPageInKeyOrderReadsOnlyItsRows() {
    String limit = "input_row_limit=2;";
    yt.select(limit, "key from [//tmp/t] where key > 1 order by key limit 2")
        .assertRows("{key=2};{key=3}");
    yt.select(limit, "key from [//tmp/t] where key > 1 order by n limit 2")
        .assertFails(1709, "prematurely");
  }

  @Test
  public void theTablesPastCanBeReadUntilItExpires() {
    String past =
        "timestamp="
            + YsonText.write(yt.http.call("generate_timestamp", "").node().get("timestamp"))
            + ";";
    yt.delete("", "{key=1}").assertOk();
    yt.select(past, "key from [//tmp/t] limit 1").assertRows("{key=1}");

    yt.emulator.expireVersions(TestCluster.TABLE);

    yt.select(past, "key from [//tmp/t]").assertFails(1, "retained timestamp");
    yt.lookup(past, "{key=1}").assertFails(1, "retained timestamp");
    assertKeys("true", 2, 3, 4);
  }

  @Test
  public void passingALimitFailsOrShortensTheResult() {
    String query = "key from [//tmp/t]";
    yt.select("input_row_limit=3;", query).assertFails(1709, "prematurely");
    yt.select("output_row_limit=3;", query).assertFails(1710, "prematurely");
    yt.select("output_row_limit=1;fail_on_incomplete_result=%false;", query).assertRows("{key=1}");
    yt.select("input_row_limit=1;output_row_limit=1;", query + " limit 1").assertRows("{key=1}");
  }

  @Test
  public void mistakesAndUnsupportedSyntaxAreNamed() {
    select("nope from [//tmp/t]").assertFails(1, "Undefined reference \"nope\"");
    select("* from [//tmp/nope]").assertFails(500, "nope");
    select("* from [//tmp/t] where key = 'a'").assertFails(1, "Type mismatch");
    select("* from [//tmp/t] where key = {k}").assertFails(1, "Placeholder \"k\"");
    select("* from [//tmp/t] order by key").assertFails(1, "ORDER BY used without LIMIT");
    select("sum(1) from [//tmp/t]").assertFails(1, "Misuse of aggregate");
    select("n from [//tmp/t] group by city").assertFails(1, "Undefined reference \"n\"");
    select("key / 0 from [//tmp/t]").assertFails(1, "Division by zero");
    select("regex_escape(city) from [//tmp/t]").assertFails(1, "function \"regex_escape\"");
    select("* from [//tmp/t] join [//tmp/t] using key").assertFails(1, "unsupported \"join\"");
  }

  private Response select(String query) {
    return yt.select("", query);
  }

  private void assertKeys(String predicate, int... keys) {
    select("key from [//tmp/t] where " + predicate)
        .assertRows(
            Arrays.stream(keys)
                .mapToObj(key -> "{key=" + key + "};")
                .collect(Collectors.joining()));
  }
}
