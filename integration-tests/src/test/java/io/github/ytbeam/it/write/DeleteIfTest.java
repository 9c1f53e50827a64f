package io.github.ytbeam.it.write;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;

import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Orders;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.sorted.model.YtMutation;
import org.apache.beam.sdk.values.Row;
import org.junit.Test;

public class DeleteIfTest extends SinkTest {
  public DeleteIfTest() {
    super(Mode.DIRECT_BATCH);
  }

  @Test
  public void deletesWhatPassesTheTestAndRejectsWhatBreaksIt() {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA);
    cluster.insertRows(Orders.PATH, "{id=1};{id=3}");
    Outputs outputs =
        collect(
            Orders.of(numbers(6)),
            this.<Row>writeTo(Orders.PATH)
                .withDeleteIf(row -> 1 / row.getInt64("id") >= 0 && row.getInt64("id") % 2 == 1));

    run();

    Orders.assertStored(cluster, 6, id -> id == 2 || id == 4);
    assertThat(outputs.reasons(), contains(containsString("by zero")));
  }

  @Test
  public void aMutationFunctionLeavesItNothingToDecide() {
    assertRefusedAtLaunch(
        () ->
            Orders.of(numbers(1))
                .apply(
                    this.<Row>writeTo(Orders.PATH)
                        .withDeleteIf(row -> true)
                        .withMutationFn(YtMutation::update)),
        "drop withDeleteIf() or withMutationFn()");
  }
}
