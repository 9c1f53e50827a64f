package io.github.ytbeam.it.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** The tables of {@code shop.sql}, in the order in which a snapshot reads them. */
enum ShopTable {
  CUSTOMERS("customers"),
  ORDERS("orders"),
  CARTS("carts");

  static final String TOPIC_PREFIX = "db";
  static final String REPLICA_ROOT = "//home/replica";

  private final String name;

  ShopTable(String name) {
    this.name = name;
  }

  static List<String> topics() {
    return Stream.of(values()).map(ShopTable::topic).toList();
  }

  String sqlName() {
    return "shop." + name;
  }

  String topic() {
    return TOPIC_PREFIX + "." + sqlName();
  }

  String replicaPath() {
    return REPLICA_ROOT + "/shop/" + name;
  }

  /** Returns a key of this table's type, which is another for each number. */
  String key(int number) {
    return switch (this) {
      case CUSTOMERS -> Integer.toString(number);
      case ORDERS -> UUID.nameUUIDFromBytes(Integer.toString(number).getBytes(UTF_8)).toString();
      case CARTS -> "cart \"" + number + "\", née";
    };
  }
}
