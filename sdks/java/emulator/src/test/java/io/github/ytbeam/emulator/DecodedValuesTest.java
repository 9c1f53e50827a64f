package io.github.ytbeam.emulator;

import static org.junit.Assert.assertEquals;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.Test;

public class DecodedValuesTest {
  @Test
  public void onlyTheDecodingMethodsDecode() {
    try (YtEmulator emulator = YtEmulator.start()) {
      emulator.createTable(
          "//tmp/t",
          """
          [{name=id;type=uuid;sort_order=ascending};{name=at;type=timestamp};{name=f;type=float};
           {name=prices;type_v3={type_name=dict;key=date32;value={type_name=decimal;precision=9;scale=2}}};
           {name=v;type_v3={type_name=variant;members=[{name=n;type=int8};{name=took;type=interval64}]}}]
          """);
      emulator.insertRows(
          "//tmp/t",
          """
          {id="0123456789abcdef";at=1000001u;f=0.5;v=[took;-1];
           prices=[[-1;"\\x7f\\xff\\xff\\x6a"];[0;"\\xff\\xff\\xff\\xff"];[1;"\\x00\\x00\\x00\\x02"]]}
          """);

      List<Map<String, Object>> expected =
          List.of(
              Map.of(
                  "id", UUID.fromString("33323130-3534-3736-3839-616263646566"),
                  "at", Instant.parse("1970-01-01T00:00:01.000001Z"),
                  "f", 0.5f,
                  "v", List.of("took", Duration.ofNanos(-1000)),
                  "prices",
                      List.of(
                          List.of(LocalDate.parse("1969-12-31"), new BigDecimal("-1.50")),
                          List.of(LocalDate.parse("1970-01-01"), Double.NaN),
                          List.of(LocalDate.parse("1970-01-02"), Double.NEGATIVE_INFINITY))));
      assertEquals(expected, emulator.readDecodedTable("//tmp/t"));
      assertEquals(expected, emulator.selectDecodedRows("id, at, f, v, prices from [//tmp/t]"));
      assertEquals(BigInteger.valueOf(1_000_001), emulator.readTable("//tmp/t").get(0).get("at"));
      assertEquals(emulator.readTable("//tmp/t").get(0).get("v"), List.of("took", -1L));
    }
  }
}
