package io.github.ytbeam.dynamic.table;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.greaterThan;
import static org.junit.Assert.assertEquals;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.github.ytbeam.protocol.key.Pivots;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.Test;

public class ShardRouterTest {
  @Test
  public void oneTabletIsSlicedEvenly() {
    ShardRouter router = router("int64", "[[]]");
    Multiset<Integer> shards = HashMultiset.create();
    for (int id = 0; id < 1600; id++) {
      shards.add(router.shardOf(new Yson[] {Yson.of(id), null}));
    }

    assertEquals(16, shards.elementSet().size());
    assertThat(
        shards.entrySet().stream().map(Multiset.Entry::getCount).toList(),
        everyItem(greaterThan(60)));
  }

  @Test
  public void aPivotBelongsToTheTabletThatItStarts() {
    ShardRouter router = router("int64", "[[];[100]]");

    assertEquals(0, router.shardOf(new Yson[] {Yson.entity(), null}) / 8);
    assertEquals(0, router.shardOf(new Yson[] {Yson.of(99), null}) / 8);
    assertEquals(1, router.shardOf(new Yson[] {Yson.of(100), null}) / 8);
  }

  @Test
  public void keysThatTheServerTakesForEqualShareAShard() {
    ShardRouter router = router("double", "[[]]");

    assertEquals(
        router.shardOf(new Yson[] {Yson.of(0.0), null}),
        router.shardOf(new Yson[] {Yson.of(-0.0), null}));
  }

  /** A run that is under way needs the same shards from every later release. */
  @Test
  public void aPinGivesTheSameShardsForEver() {
    ShardRouter router = router("int64", "[[];[3]]");
    ShardRouter pinned = ShardRouter.ofPin(router.pin());

    for (ShardRouter each : List.of(router, pinned)) {
      assertEquals(
          List.of(0, 3, 0, 9, 13, 9, 15, 8),
          LongStream.range(0, 8).mapToObj(id -> each.shardOf(new Yson[] {Yson.of(id)})).toList());
    }
  }

  private static ShardRouter router(String keyType, String pivots) {
    return new ShardRouter(
        TableSchema.parse(
            YsonParser.parse(
                "[{name=id;type=" + keyType + ";sort_order=ascending};{name=v;type=string}]")),
        Pivots.parse(YsonParser.parse(pivots)));
  }
}
