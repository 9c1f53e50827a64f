package io.github.ytbeam.it.write;

import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;

import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.SinkTest;
import java.util.BitSet;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.schemas.JavaFieldSchema;
import org.apache.beam.sdk.schemas.annotations.DefaultSchema;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.junit.Before;
import org.junit.Test;

/** Elements that break their own schema. Flink with fasterCopy lets them reach the sink. */
public class OpaqueElementsTest extends SinkTest {
  private static final String TABLE = rooted("//tmp/t");

  /** Beam infers a row without fields for a class whose own are private. */
  @DefaultSchema(JavaFieldSchema.class)
  public static class Opaque {
    public long id;
    public BitSet value = new BitSet();
  }

  /** Its field is not nullable. */
  @DefaultSchema(JavaFieldSchema.class)
  public static class Hollow {
    public long id;
    public String value;
  }

  public OpaqueElementsTest() {
    super(Mode.FLINK_STREAMING);
  }

  @Before
  public void createTable() {
    cluster.createTable(TABLE, "[{name=id;type=int64;sort_order=ascending};{name=value;type=any}]");
    pipeline.getOptions().as(FlinkPipelineOptions.class).setFasterCopy(true);
  }

  @Test
  public void aValueThatBeamCannotSeeIntoIsABadRowAndNotAnEmptyMap() {
    Outputs outputs =
        collect(
            numbers(1)
                .apply(MapElements.into(TypeDescriptor.of(Opaque.class)).via(n -> new Opaque())),
            this.<Opaque>writeTo(TABLE).withoutValidation());

    run();

    assertThat(cluster.readTable(TABLE), empty());
    assertThat(outputs.reasons(), contains(containsString("a row without fields")));
  }

  @Test
  public void anElementThatCannotBeEncodedStillMakesADeadLetter() {
    Outputs outputs =
        collect(
            numbers(1)
                .apply(MapElements.into(TypeDescriptor.of(Hollow.class)).via(n -> new Hollow())),
            writeTo(TABLE));

    run();

    assertThat(outputs.reasons(), contains(containsString("non-nullable")));
    assertThat(
        outputs.badRows().values().get(0).getRecord().getHumanReadableJsonRecord(),
        containsString("null"));
  }
}
