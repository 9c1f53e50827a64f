package io.github.ytbeam.statictable.read;

import static java.util.Objects.requireNonNull;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

import io.github.ytbeam.YtConnection;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.rows.FieldRules;
import io.github.ytbeam.source.RowShape;
import io.github.ytbeam.source.Source;
import io.github.ytbeam.statictable.YtStaticTableIO;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.TupleTagList;
import org.junit.Test;

/** Splitting, and the parts that a restored job no longer wants. */
public class ReadFnTest {
  private static final Schema SCHEMA = Schema.builder().addInt64Field("id").build();

  @Test
  public void aClaimTakesWhatASplitHasLeftOfItsPage() {
    PageTracker tracker = new PageTracker(new OffsetRange(0, 100));
    assertTrue(tracker.tryClaim(9L));
    assertEquals(new OffsetRange(18, 100), requireNonNull(tracker.trySplit(0.1)).getResidual());

    assertTrue(tracker.tryClaim(49L));
    assertNull(tracker.trySplit(0));
    tracker.checkDone();
    assertFalse(tracker.tryClaim(59L));
  }

  @Test
  public void aCheckpointLeavesAClaimedPageWithItsReader() {
    PageTracker tracker = new PageTracker(new OffsetRange(5, 100));
    assertTrue(tracker.tryClaim(49L));

    assertEquals(new OffsetRange(50, 100), requireNonNull(tracker.trySplit(0)).getResidual());
    assertFalse(tracker.tryClaim(99L));
    tracker.checkDone();
  }

  @Test
  public void aPartOfAnotherSourceEndsUnreadAndReleasesItsState() {
    try (YtEmulator emulator = YtEmulator.start()) {
      Pipeline pipeline = Pipeline.create();
      Source source =
          Source.of(
              YtStaticTableIO.read().withConnection(YtConnection.to(emulator.address())),
              RichPath.parse("//tmp/new"),
              pipeline.getOptions(),
              /* bounded= */ true);
      Part old =
          new Part(
              source.identity().replace("new", "old"),
              "//tmp/old/t",
              new Version("1-2-3-4", 1),
              new Part.Hold("5-6-7-8", 70),
              new OffsetRange(0, 70),
              8);
      PCollectionTuple read =
          pipeline
              .apply(Create.of(old).withCoder(new Part.StoredCoder()))
              .apply(
                  ParDo.of(
                          new ReadFn(
                              new Reading(List.of(source), Ranges.ALL, DirectoryPolling.DEFAULTS),
                              new RowShape(SCHEMA, FieldRules.STRICT),
                              LaunchTypes.ANY,
                              /* parallelism= */ 1))
                      .withOutputTags(ReadFn.ROWS, TupleTagList.of(ReadFn.DONE)));

      PAssert.that(read.get(ReadFn.ROWS).setRowSchema(SCHEMA)).empty();
      PAssert.that(read.get(ReadFn.DONE).setCoder(ReadFn.DONE_CODER))
          .containsInAnyOrder(List.of(KV.of(KV.of("5-6-7-8", 70L), 70L)));
      pipeline.run().waitUntilFinish();
      assertEquals(List.of(), emulator.requests());
    }
  }
}
