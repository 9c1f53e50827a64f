package io.github.ytbeam.source;

import static org.junit.Assert.assertEquals;

import io.github.ytbeam.emulator.YtEmulator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.DoubleStream;
import org.junit.Test;

public class ExactDoublesTest {
  @Test
  public void everyDoubleReachesAReplicaUnchanged() {
    Random random = new Random(1);
    DoubleStream values =
        DoubleStream.concat(
            DoubleStream.of(
                Double.MIN_VALUE, Double.MIN_NORMAL, Double.MAX_VALUE, 1e-7, 0.1, Math.PI),
            DoubleStream.concat(
                random.doubles(300, -1, 1),
                random.longs(300).mapToDouble(Double::longBitsToDouble).filter(Double::isFinite)));
    try (YtEmulator emulator = YtEmulator.start()) {
      emulator.createReplicatedTable(
          "//tmp/t", "[{name=id;type=int64;sort_order=ascending};{name=n;type=int64}]");
      emulator.addReplica(
          "//tmp/t", emulator, "{cluster_name=emulator;replica_path=\"//tmp/r\";mode=sync}");
      emulator.insertRows("//tmp/t", "{id=1}");

      assertEquals(List.of(Map.of("x", 0.0)), emulator.selectRows("1e-7 as x from [//tmp/t]"));
      values.forEach(
          value ->
              assertEquals(
                  List.of(Map.of("x", value)),
                  emulator.selectRows(ExactDoubles.in(value + " as x from [//tmp/t]"))));
    }
  }

  @Test
  public void digitsThatAreNoDoubleStayAsTheyAre() {
    String query =
        "`1e-9`, [2e-9], a1e-9, 12u from [#1e-9-0-0] where s in (\"1e-9\", '\\' 1e-9') and x in"
            + " (0.1, 1e9) and y = {v1e9}";

    assertEquals(query, ExactDoubles.in(query));
  }
}
