package io.github.ytbeam.it.versions;

import static io.github.ytbeam.it.harness.TestCluster.rooted;

import io.github.ytbeam.it.harness.TestCluster;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;

/** 100,000 upserts and deletes over 5,000 keys. A change's number is its version. */
final class History {
  static final String PATH = rooted("//home/db/users");
  static final String SCHEMA =
      """
      [{name=hash;type=uint64;sort_order=ascending;expression="farm_hash(id)"};
       {name=id;type=int64;sort_order=ascending};{name=name;type=string};{name=version;type=int64}]
      """;
  static final int CHANGES = 100_000;

  private History() {}

  static YtMutation change(long version) {
    SplittableRandom random = new SplittableRandom(version);
    long id = random.nextLong(5000);
    return random.nextInt(4) == 0 ? delete(id, version) : upsert(id, version);
  }

  static YtMutation upsert(long id, long version) {
    return YtMutation.overwrite(Map.of("id", id, "name", "v" + version, "version", version));
  }

  static YtMutation delete(long id, long version) {
    return YtMutation.delete(Map.of("id", id, "version", version));
  }

  /** Returns each key's name once the changes are applied in order. */
  static Map<Object, Object> outcome() {
    Map<Object, Object> names = new TreeMap<>();
    for (long version = 0; version < CHANGES; version++) {
      Map<String, Object> fields = change(version).getFields();
      names.compute(fields.get("id"), (id, old) -> fields.get("name"));
    }
    return names;
  }

  static Map<Object, Object> stored(TestCluster cluster) {
    Map<Object, Object> names = new TreeMap<>();
    cluster.readTable(PATH).forEach(row -> names.put(row.get("id"), row.get("name")));
    return names;
  }
}
