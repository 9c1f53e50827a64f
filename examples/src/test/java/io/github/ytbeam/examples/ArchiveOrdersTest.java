package io.github.ytbeam.examples;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.emulator.YtEmulator;
import java.util.List;
import java.util.Map;
import org.junit.Test;

public class ArchiveOrdersTest {
  @Test(timeout = 60_000)
  public void bothMonthsFollowWhatTheArchiveHad() {
    try (YtEmulator emulator = YtEmulator.start()) {
      Map.of("archive", 3, "months/04", 4, "months/05", 5)
          .forEach(
              (name, id) -> {
                emulator.createStaticTable("//home/shop/" + name, "[{name=id;type=int64}]");
                emulator.insertRows("//home/shop/" + name, "{id=" + id + "}");
              });

      ArchiveOrders.main(new String[] {"--ytProxy=" + emulator.address()});

      List<Object> ids =
          emulator.readTable("//home/shop/archive").stream().map(row -> row.get("id")).toList();
      assertEquals(3L, ids.get(0));
      assertThat(ids, containsInAnyOrder(3L, 4L, 5L));
    }
  }
}
