package io.github.ytbeam.emulator.store;

import java.util.concurrent.ThreadLocalRandom;

/** Object ids. Clients read an object's type from the third part of its id. */
public enum Ids {
  REQUEST(0),
  MASTER_TRANSACTION(1),
  ATOMIC_TRANSACTION(2),
  NON_ATOMIC_TRANSACTION(3),
  NESTED_TRANSACTION(4),
  LOCK(200),
  NODE(303),
  TABLE(401),
  REPLICATED_TABLE(425),
  REPLICATION_LOG_TABLE(431),
  CELL(700),
  TABLET(702),
  REPLICA(709),
  REPLICATION_CARD(1204),
  CHAOS_REPLICA(1205),
  CHAOS_REPLICATED_TABLE(1206);

  /** The id that stands for no object. */
  public static final String NONE = "0-0-0-0";

  public static final int CELL_TAG = 1;

  private final int type;

  Ids(int type) {
    this.type = type;
  }

  /** Returns whether an id is that of an object of this type. */
  public boolean isTypeOf(String id) {
    return id.matches(
        "\\p{XDigit}+-\\p{XDigit}+-\\p{XDigit}{1,4}%04x-\\p{XDigit}+".formatted(type));
  }

  public String next() {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    return "%x-%x-%x-%x"
        .formatted(random.nextInt(), random.nextInt(), CELL_TAG << 16 | type, random.nextInt());
  }
}
