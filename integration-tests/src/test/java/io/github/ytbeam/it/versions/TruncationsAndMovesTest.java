package io.github.ytbeam.it.versions;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.Before;
import org.junit.Test;

/** What a truncation and a change of key need of their write. */
public class TruncationsAndMovesTest extends VersionsFixture {
  private static final YtMutation TRUNCATION = YtMutation.truncate(Map.of("version", 9));
  private static final YtMutation MOVE =
      YtMutation.update(Map.of("id", 2, "version", 5)).movedFrom(Map.of("id", 1));

  @Before
  public void storeARow() {
    cluster.insertRows(History.PATH, "{id=1;name=kept;version=1}");
  }

  @Test
  public void withoutVersionsBothAreBadRows() {
    versioned =
        this.<YtMutation>writeTo(History.PATH).withMutationFn(change -> change).withSkipNulls();

    Outputs outputs = apply(List.of(TRUNCATION, MOVE, onlyNulls().movedFrom(Map.of("id", 1))));

    assertThat(
        outputs.reasons(),
        containsInAnyOrder(
            containsString("a truncation needs withVersionColumn()"),
            containsString("a change of key needs withVersionColumn()"),
            containsString("Bad row for table " + History.PATH)));
    assertEquals(Map.of(1L, "kept"), History.stored(cluster));
  }

  @Test
  public void exactlyOnceRefusesATruncationAndChangesAKey() {
    versioned = versioned.withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE);

    Outputs outputs = apply(List.of(TRUNCATION, MOVE));

    assertThat(outputs.reasons(), contains(containsString("a truncation needs AT_LEAST_ONCE")));
    assertEquals(Map.of(2L, "kept"), History.stored(cluster));
  }

  private static YtMutation onlyNulls() {
    Map<String, Object> fields = new HashMap<>(Map.of("id", 3));
    fields.put("name", null);
    return YtMutation.update(fields);
  }
}
