package io.github.ytbeam.it.versions;

import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static io.github.ytbeam.it.versions.History.delete;
import static io.github.ytbeam.it.versions.History.upsert;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.hasSize;
import static org.junit.Assert.assertEquals;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.github.ytbeam.YtTies;
import io.github.ytbeam.sorted.model.YtCommit;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.Test;

/** Two changes of one key have the same version. */
public class TiesTest extends VersionsFixture {
  private static final YtMutation OTHER =
      YtMutation.overwrite(Map.of("id", 3, "name", "other", "version", 5));

  @Test
  public void withoutARuleTheSecondOfTwoDifferentOnesIsABadRow() {
    apply(List.of(upsert(1, 5), delete(2, 5), upsert(3, 5)));

    Outputs outputs =
        apply(
            List.of(
                delete(1, 5),
                upsert(2, 5),
                OTHER,
                upsert(4, 5),
                delete(4, 5),
                upsert(5, 5),
                upsert(5, 5)));

    assertThat(outputs.reasons(), hasSize(4));
    assertThat(outputs.reasons(), everyItem(containsString("withTies()")));
    assertEquals(1, outputs.total(YtCommit::getStale));
    assertEquals(
        Map.of(1L, "v5", 3L, "v5", 5L, "v5"),
        Maps.filterKeys(History.stored(cluster), id -> !id.equals(4L)));
  }

  @Test
  public void aDeleteWins() {
    assertOutcome(YtTies.DELETE_WINS, Map.of(3L, "v5"));
  }

  @Test
  public void aWriteWins() {
    assertOutcome(YtTies.WRITE_WINS, Map.of(1L, "v5", 2L, "v5", 3L, "v5"));
  }

  @Test
  public void theIncomingChangeWins() {
    assertOutcome(YtTies.INCOMING_WINS, Map.of(2L, "v5", 3L, "other"));
  }

  @Test
  public void aRuleHoldsWithinABatchAndThroughAReplay() {
    List<YtMutation> changes = List.of(upsert(1, 5), delete(1, 5), delete(2, 5), upsert(2, 5));
    versioned = versioned.withTies(YtTies.WRITE_WINS);

    apply(changes);
    assertEquals(4, apply(changes).total(YtCommit::getStale));
    assertEquals(Map.of(1L, "v5", 2L, "v5"), History.stored(cluster));
  }

  @Test
  public void aReplayIsNoTieWhateverItsTypesAndTheOrderOfItsMaps() {
    cluster.createTable(
        rooted("//tmp/types"),
        """
        [{name=id;type=int64;sort_order=ascending};{name=version;type=uint64};{name=single;type=float};
         {name=double;type=double};{name=anything;type=any};{name=document;type=json};{name=absent;type=uuid};
         {name=price;type_v3={type_name=optional;item={type_name=decimal;precision=9;scale=2}}};
         {name=pairs;type_v3={type_name=optional;item={type_name=dict;key=utf8;value=int8}}};
         {name=place;type_v3={type_name=optional;item={type_name=struct;members=[
           {name=city;type=utf8};{name=zip;type={type_name=optional;item=int32}}]}}}]
        """);
    versioned = versioned.to(rooted("//tmp/types"));
    List<Outputs> runs = new ArrayList<>();
    for (Map<String, Integer> map :
        List.of(ImmutableMap.of("a", 1, "b", 2), ImmutableMap.of("b", 2, "a", 1))) {
      runs.add(
          apply(
              List.of(
                  YtMutation.overwrite(
                      Map.of(
                          "id",
                          1,
                          "version",
                          5,
                          "single",
                          0.1f,
                          "double",
                          Double.NaN,
                          "anything",
                          map,
                          "document",
                          "{\"a\": 1}",
                          "price",
                          "19.99",
                          "pairs",
                          map,
                          "place",
                          Map.of("city", "Oslo"))))));
    }

    assertEquals(1, runs.get(0).total(YtCommit::getWritten));
    assertThat(runs.get(1).reasons(), empty());
    assertEquals(1, runs.get(1).total(YtCommit::getStale));
  }

  private void assertOutcome(YtTies rule, Map<Long, String> expected) {
    versioned = versioned.withTies(rule);
    apply(List.of(upsert(1, 5), delete(2, 5), upsert(3, 5)));

    assertThat(apply(List.of(delete(1, 5), upsert(2, 5), OTHER)).reasons(), empty());
    assertEquals(expected, History.stored(cluster));
  }
}
