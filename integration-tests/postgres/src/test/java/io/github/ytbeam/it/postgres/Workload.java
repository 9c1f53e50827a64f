package io.github.ytbeam.it.postgres;

import static io.github.ytbeam.it.postgres.RandomValues.COLUMNS;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/** Seeded changes to the shop's rows, each of which commits one statement on one row. */
final class Workload {
  /** New rows take the lowest free keys, so that those of deleted rows are soon used again. */
  private static final int FREE_KEYS_TO_CHOOSE_FROM = 50;

  private final Database database;
  private final Random random;
  private final RandomValues values;
  private final SetMultimap<ShopTable, String> vacatedKeys = HashMultimap.create();

  Workload(Database database, long seed) {
    this.database = database;
    random = new Random(seed);
    values = new RandomValues(random);
  }

  void fill(ShopTable table, int rows) {
    for (int i = 0; i < rows; i++) {
      insert(table);
    }
  }

  /** Inserts, updates, moves and deletes rows of all tables. */
  void change(int times) {
    for (int i = 0; i < times; i++) {
      ShopTable table = pick(List.of(ShopTable.values()));
      List<String> keys = keysOf(table);
      if (keys.isEmpty()) {
        insert(table);
        continue;
      }
      // A third of the changes go to a few rows, where they follow each other closely.
      String key = pick(random.nextInt(3) == 0 ? keys.stream().limit(3).toList() : keys);
      switch (random.nextInt(8)) {
        case 0, 1 -> insert(table);
        case 2 -> database.execute("DELETE FROM " + table.sqlName() + " WHERE id = ?", key);
        case 3, 4 -> move(table, key);
        default -> update(table, key);
      }
    }
  }

  /** Like {@link #change}, but no key goes away. */
  void insertAndUpdate(ShopTable table, int times) {
    for (int i = 0; i < times; i++) {
      insert(table);
      update(table, pick(keysOf(table)));
    }
  }

  /** Gives some rows a value, for a column or a range that the other changes do not know. */
  void setInSomeRows(ShopTable table, String column, String value) {
    List<String> keys = keysOf(table);
    for (int i = 0; i < 5; i++) {
      set(table, pick(keys), column, value);
    }
  }

  private void insert(ShopTable table) {
    database.execute(
        "INSERT INTO %s (id, %s) VALUES (?%s)"
            .formatted(table.sqlName(), String.join(", ", COLUMNS), ", ?".repeat(COLUMNS.size())),
        Stream.concat(Stream.of(freeKey(table, Set.of())), COLUMNS.stream().map(values::next))
            .toArray(String[]::new));
  }

  private void update(ShopTable table, String key) {
    String column = pick(COLUMNS);
    set(table, key, column, values.next(column));
  }

  /**
   * A move to a key that another row has just left may overtake that row's move, which the sink
   * then refuses.
   */
  private void move(ShopTable table, String key) {
    set(table, key, "id", freeKey(table, vacatedKeys.get(table)));
    vacatedKeys.put(table, key);
  }

  /** Changes one column, so that the event lacks the row's other TOASTed values. */
  private void set(ShopTable table, String key, String column, String value) {
    database.execute(
        "UPDATE %s SET %s = ? WHERE id = ?".formatted(table.sqlName(), column), value, key);
  }

  private String freeKey(ShopTable table, Set<String> avoided) {
    Set<String> taken = new HashSet<>(keysOf(table));
    taken.addAll(avoided);
    return pick(
        Stream.iterate(0, number -> number + 1)
            .map(table::key)
            .filter(key -> !taken.contains(key))
            .limit(FREE_KEYS_TO_CHOOSE_FROM)
            .toList());
  }

  private List<String> keysOf(ShopTable table) {
    return database.query("SELECT id FROM " + table.sqlName() + " ORDER BY id");
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
