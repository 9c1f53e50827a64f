package io.github.ytbeam.it.driver;

import com.google.common.collect.Maps;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.it.types.EveryType;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.protocol.yson.YsonText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The tables on which the driver and our clients work. */
final class Tables {
  static final String TOKEN = "token-for-the-emulator";
  static final String TYPES = "//home/test/types";
  static final String COUNTERS = "//home/test/counters";
  static final String NON_ATOMIC = "//home/test/non_atomic";

  /** The driver's decimals stop at a precision of 35. */
  private static final String TOO_NEW = "decimal32";

  /** A row of {@link #TYPES} with a value in every column that can hold one. */
  static final Yson EVERY_TYPE =
      Yson.of(
          Maps.filterKeys(
              YsonParser.parse(EveryType.STORED).asMap(), name -> !name.equals(TOO_NEW)));

  private static final String COUNTERS_SCHEMA =
      """
      [{name=hash;type=uint64;sort_order=ascending;expression="farm_hash(id)"};
       {name=id;type=int64;sort_order=ascending};
       {name=name;type=string};{name=note;type=any;lock=notes};{name=total;type=int64;aggregate=sum}]
      """;

  private Tables() {}

  static YtEmulator.Builder emulator() {
    return YtEmulator.builder().withToken(TOKEN);
  }

  /** Returns a connection that talks to this address alone. */
  static YtConnection connection(String address) {
    return YtConnection.to(address).withTokenSupplier(() -> TOKEN).withProxyDiscovery(false);
  }

  /** Creates the tables anew. {@link #COUNTERS} starts with the ids 1 and 2, the others empty. */
  static void reset(YtEmulator emulator) {
    emulator.execute("remove", "{path=\"//home/test\";recursive=%true;force=%true}");
    List<Yson> known =
        YsonParser.parse(EveryType.TABLE).asList().stream()
            .filter(column -> !column.get("name").asString().equals(TOO_NEW))
            .toList();
    emulator.createTable(TYPES, YsonText.write(Yson.of(known)), 3);
    emulator.createTable(COUNTERS, COUNTERS_SCHEMA, 4);
    emulator.insertRows(COUNTERS, "{id=1;name=one;note=[1];total=10};{id=2;name=two;total=20}");
    emulator.execute(
        "create",
        "{type=table;path=\"%s\";attributes={dynamic=%%true;atomicity=none;schema=%s}}"
            .formatted(NON_ATOMIC, COUNTERS_SCHEMA));
    emulator.execute("mount_table", "{path=\"%s\"}".formatted(NON_ATOMIC));
  }

  /** Returns every row of every table, and which values of type {@code any} are null. */
  static List<Yson> contents(YtClient client) throws YtException, InterruptedException {
    List<Yson> tables = new ArrayList<>();
    for (String path : List.of(TYPES, COUNTERS, NON_ATOMIC)) {
      tables.add(Yson.of(client.selectRows("* from [" + path + "]", Map.of())));
    }
    tables.add(Yson.of(client.selectRows("id, is_null(note) from [" + COUNTERS + "]", Map.of())));
    return tables;
  }

  static List<Yson> rows(String fragment) {
    return YsonParser.parse("[" + fragment + "]").asList();
  }
}
