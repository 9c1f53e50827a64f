package io.github.ytbeam.it.quirks;

import static io.github.ytbeam.it.harness.Conditions.await;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.YtTransport;
import io.github.ytbeam.emulator.YtQuirk;
import io.github.ytbeam.sorted.YtSortedTableIO;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.values.Row;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.junit.runners.Parameterized.Parameters;

/** A proxy that has not yet learnt of a wider schema makes no bad rows. */
@RunWith(Parameterized.class)
public class StaleSchemaTest extends QuirkTest {
  private final YtTransport transport;

  @Parameters(name = "{0}")
  public static YtTransport[] transports() {
    return YtTransport.values();
  }

  public StaleSchemaTest(YtTransport transport) {
    super(YtQuirk.STALE_SCHEMAS);
    this.transport = transport;
  }

  @Test
  public void aRowThatFitsOnlyAWidenedColumnIsWritten() throws Exception {
    cluster.createTable(TABLE, "[" + ID + ";{name=n;type=int8}]");
    YtSortedTableIO.Write<Row> write =
        this.<Row>writeTo(TABLE).withConnection(connection.withTransport(transport));
    input(1).apply(write);
    run();
    cluster.alterTable(TABLE, SCHEMA);
    long before = requests("insert_rows");

    Outputs outputs = collect(pipeline.apply(Create.of(row(1)).withRowSchema(FIELDS)), write);
    Future<PipelineResult> job = start();
    await(
        "the row is refused and sent again",
        () -> job.isDone() || requests("insert_rows") > before + 2);
    assertStored(TABLE, 1);
    emulator().passTime(Duration.ofSeconds(30));
    job.get();

    assertEquals(List.of(), outputs.reasons());
    assertStored(TABLE, 2);
  }
}
