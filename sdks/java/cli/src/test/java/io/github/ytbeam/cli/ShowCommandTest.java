package io.github.ytbeam.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.startsWith;

import io.github.ytbeam.emulator.YtEmulator;
import java.util.ArrayList;
import java.util.List;
import org.junit.After;
import org.junit.Test;

public class ShowCommandTest {
  private static final String TABLE = "//tmp/t";

  private final YtEmulator emulator = YtEmulator.start();

  @After
  public void tearDown() {
    emulator.close();
  }

  @Test
  public void decodesValuesOverBothTransports() {
    emulator.createTable(
        TABLE,
        """
        [{name=id;type=int64;sort_order=ascending};{name=on;type=date};{name=raw;type=string};
         {name=prices;type_v3={type_name=list;item={type_name=decimal;precision=9;scale=2}}};
         {name=s;type_v3={type_name=optional;item={type_name=struct;members=[{name=at;type=timestamp}]}}}]
        """,
        2);
    emulator.insertRows(
        TABLE,
        """
        {id=1;raw="0xff";prices=["\\xff\\xff\\xff\\xff";"\\xff\\xff\\xff\\xfe";"\\x00\\x00\\x00\\x02"]};
        {id=-1;on=1u;raw="\\xff";prices=["\\x80\\x00\\x00\\x96"];s={at=1u}}
        """);

    for (String transport : List.of("--ytTransport=HTTP", "--ytTransport=RPC")) {
      assertThat(
          show(transport).succeeded(),
          contains(
              "id on raw prices s",
              "-1 1970-01-02 0xff [1.50] {\"at\":\"1970-01-01T00:00:00.000001Z\"}",
              "1 null \"0xff\" [NaN,Infinity,-Infinity] null",
              "2 rows"));
    }
  }

  @Test
  public void showsAQueueWithItsIndexes() {
    emulator.createQueue(TABLE, "[{name=n;type=int64}]", 2);
    emulator.insertRows(TABLE, "{n=7;\"$tablet_index\"=1};{n=8;\"$tablet_index\"=0}");

    String header = "n $tablet_index $row_index";
    assertThat(show("--limit=2").succeeded(), contains(header, "8 0 0", "7 1 0", "2 rows"));
    assertThat(
        show("--limit=1").succeeded(),
        contains(header, "8 0 0", "Only the first 1 row; --limit=N shows more"));
  }

  @Test
  public void saysWhatItLeavesOutOfAStaticTable() {
    emulator.createStaticTable(TABLE, "<strict=%false>[{name=took;type=interval}]");
    assertThat(show().succeeded().get(1), startsWith("0 rows"));
    emulator.insertRows(TABLE, "{took=2000000;other=1};{};{took=1}");

    assertThat(
        show("--limit=2").succeeded(),
        contains(
            "took",
            "PT2S",
            "null",
            "Only the first 2 rows; --limit=N shows more",
            "Only the declared columns; the schema is not strict, so rows may have others"));
  }

  @Test
  public void mistakesAreNamed() {
    show().failedWith(TABLE, "does not exist");
    show("--limit=0").failedWith("--limit", "at least 1");
    emulator.createStaticTable(TABLE + "/inner", "[{name=n;type=int64}]");
    show().failedWith("map_node, not a table");
  }

  private Run show(String... flags) {
    List<String> args =
        new ArrayList<>(List.of("show", "--table=" + TABLE, "--ytProxy=" + emulator.address()));
    args.addAll(List.of(flags));
    return Run.of(args);
  }
}
