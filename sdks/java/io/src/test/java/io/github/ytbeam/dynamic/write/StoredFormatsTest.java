package io.github.ytbeam.dynamic.write;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThanOrEqualTo;
import static org.hamcrest.Matchers.lessThan;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.batch.Block;
import io.github.ytbeam.batch.BlockBuilder;
import io.github.ytbeam.batch.BlockCoder;
import io.github.ytbeam.batch.ColumnRoles;
import io.github.ytbeam.batch.RowEncoder;
import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.dynamic.ledger.Counters;
import io.github.ytbeam.dynamic.ledger.Progress;
import io.github.ytbeam.dynamic.ledger.Run;
import io.github.ytbeam.dynamic.ledger.SealedBatch;
import io.github.ytbeam.dynamic.ledger.ShardId;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtMutation;
import java.io.ObjectStreamClass;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderException;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.runners.TransformHierarchy;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.reflect.DoFnSignature;
import org.apache.beam.sdk.transforms.reflect.DoFnSignatures;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.util.CoderUtils;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.Test;

/** What users' checkpoints and savepoints hold. A change here needs a migration. */
public class StoredFormatsTest {
  private static final String BLOCK_V1 =
      "01032f2f740329a1015b5b02003b010469643b053b7b0112747970655f6e616d653d01106f7074696f6e"
          + "616c3b01086974656d3d010a696e7436343b7d3b5d3b5b02023b0102763b043b7b0112747970655f6e61"
          + "6d653d01106f7074696f6e616c3b01086974656d3d0108757466383b7d3b5d3b5d5b010477313b010477"
          + "323b5d020002000226020402000202020201026102020202021602020200020402040200021602020200"
          + "0206";
  private static final String BLOCK_V2 =
      "02032f2f740329305b5b5b010a696e7436343b5d3b053b5d3b5b5b0108757466383b5d3b043b5d3b5d02"
          + "0001046964020002020102760202355b010477313b010477323b5d020002000226020402000202020201"
          + "026102020202021602020200020402040200021602020200020600";
  private static final String NOTE_V1 =
      "02000000025b5d025b5d2f01"
          + "8000000000000007"
          + "00000001010177fbffffffffffffffff01032f2f740401000101016a0001"
          + "0163010165000164";
  private static final String SEALED_BATCH_V1 =
      "01545b02003b014066393335396537643164653537663139633662636663333435653236313139613b5b"
          + "02003b02003b02003b5d3b5b02023b0299bdfbb7e0d3e8e3c0013b02f9b4fdc6efd7d8bd163b5d3b020c"
          + "3b5d8000000000000000000000010100011288015b5b02003b010469643b053b7b0112747970655f6e61"
          + "6d653d01106f7074696f6e616c3b01086974656d3d010a696e7436343b7d3b5d3b5b02023b01026e3b04"
          + "3b7b0112747970655f6e616d653d01106f7074696f6e616c3b01086974656d3d010a696e7436343b7d3b"
          + "010673756d3b5d3b5d5b01003b5d02000200022402040200020202020202";
  private static final String SEALED_BATCH_WITH_BLOCK_V2 =
      "01545b02003b014066393335396537643164653537663139633662636663333435653236313139613b5b"
          + "02003b02003b02003b5d3b5b02023b0299bdfbb7e0d3e8e3c0013b02f9b4fdc6efd7d8bd163b5d3b020c"
          + "3b5d80000000000000000000000102000112375b5b5b010a696e7436343b5d3b053b5d3b5b5b010a696e"
          + "7436343b5d3b043b010673756d3b5d3b5d0200010469640200020201026e0202155b01003b5d02000200"
          + "02240204020002020202020200";
  private static final String TALLY_V1 = "010177fbffffffffffffffff01032f2f74040100";

  @Test
  public void block() throws Exception {
    TableSchema schema =
        TableSchema.parse(
            YsonParser.parse("[{name=id;type=int64;sort_order=ascending};{name=v;type=utf8}]"));
    RowEncoder encoder = new RowEncoder("//t", schema, ColumnRoles.NONE);
    BlockBuilder block = new BlockBuilder(new TableRef("//t"));
    block.add(encoder.encode(YtMutation.update(Map.of("id", 1, "v", "a"))), "w1");
    block.add(encoder.encode(YtMutation.overwrite(Map.of("id", 2))), "w2");
    block.add(encoder.encode(YtMutation.delete(Map.of("id", 3))), "w1");

    Block built = block.build();

    assertEquals(BLOCK_V2, encode(new BlockCoder(), built));
    assertEquals(built.unpack(), decode(new BlockCoder(), BLOCK_V2).unpack());
    assertEquals(built.unpack(), decode(new BlockCoder(), BLOCK_V1).unpack());
    assertEquals(BLOCK_V2, encode(new BlockCoder(), decode(new BlockCoder(), BLOCK_V1)));
  }

  /** Version 1 took 1,589 bytes for such a row. */
  @Test
  public void aBlockOfOneWideRowIsLittleLargerThanTheRow() throws Exception {
    List<String> types = List.of("int64", "utf8", "double", "boolean", "string", "uint64", "int32");
    List<Object> values = List.of(1L << 40, "x".repeat(32), 0.5, true, "y".repeat(20), 1L << 20, 7);
    StringBuilder columns = new StringBuilder("{name=id;type=int64;sort_order=ascending}");
    Map<String, Object> row = new HashMap<>(Map.of("id", 1));
    for (int i = 10; i < 30; i++) {
      columns.append(";{name=column_" + i + ";type=" + types.get(i % 7) + "}");
      row.put("column_" + i, values.get(i % 7));
    }
    RowEncoder encoder =
        new RowEncoder(
            "//t", TableSchema.parse(YsonParser.parse("[" + columns + "]")), ColumnRoles.NONE);
    BlockBuilder block = new BlockBuilder(TableRef.ONLY);
    block.add(encoder.encode(YtMutation.update(row)), "");
    Block built = block.build();

    assertThat(built.bytes(), greaterThanOrEqualTo(499L));
    assertThat(CoderUtils.encodeToByteArray(new BlockCoder(), built).length, lessThan(1589 / 2));
  }

  @Test
  public void note() throws Exception {
    BadRecord bad =
        BadRecord.builder()
            .setRecord(
                BadRecord.Record.builder().setHumanReadableJsonRecord("j").setCoder("c").build())
            .setFailure(BadRecord.Failure.builder().setDescription("d").setException("e").build())
            .build();
    Note note =
        new Note(
            Instant.ofEpochMilli(7),
            List.of(new Tally("w", -5, new Counts("//t", 4, 1, 0))),
            List.of(bad));

    assertEquals(NOTE_V1, encode(new BlockCoder(), note.toElement().getValue()));
    assertEquals(note, Note.of(decode(new BlockCoder(), NOTE_V1)));
  }

  @Test
  public void tally() throws Exception {
    Tally tally = new Tally("w", -5, new Counts("//t", 4, 1, 0));

    assertEquals(TALLY_V1, encode(new Tally.Coder(), tally));
    assertEquals(tally, decode(new Tally.Coder(), TALLY_V1));
  }

  @Test
  public void aNewerFormatIsRefused() {
    assertThat(
        assertThrows(CoderException.class, () -> decode(new BlockCoder(), "7f")).getMessage(),
        containsString("a newer release"));
  }

  @Test
  public void coderClasses() throws Exception {
    for (String name :
        List.of(
            "batch.BlockCoder",
            "stored.VersionedCoder",
            "stored.YsonCoder",
            "dynamic.write.Tally$Coder",
            "dynamic.write.Watch$Coder",
            "dynamic.ledger.Run$Coder",
            "dynamic.ledger.Total$Coder",
            "dynamic.ledger.Progress$Coder",
            "dynamic.ledger.SealedBatch$Coder",
            "dynamic.ledger.ShardId$Coder")) {
      ObjectStreamClass form = ObjectStreamClass.lookup(Class.forName("io.github.ytbeam." + name));
      assertEquals(name, 1, form.getSerialVersionUID());
      assertEquals(name, 0, form.getFields().length);
    }
  }

  @Test
  public void stepsWithTheirStateAndTimerIds() {
    assertEquals(
        List.of(
            "Encode []",
            "GroupIntoBatches/ParDo(GroupIntoBatches)/ParMultiDo(GroupIntoBatches)",
            "Commit []",
            "Report/KeyByWindow/AddKeys/Map/ParMultiDo(Anonymous)",
            "Report/HoldWindows/ParMultiDo(HoldWindow) [pending, ts-hold]",
            "Report/ToCommits/ParMultiDo(ToCommit) []"),
        steps(write()));
  }

  @Test
  public void exactlyOnceSteps() {
    assertEquals(
        List.of(
            "Encode []",
            "PinShards/ToFixedKeys/ParMultiDo(ToFixedKeys) []",
            "PinShards/Route/ParMultiDo(Route) [reader, run, shards]",
            "GroupIntoBatchesOnce/ParDo(GroupIntoBatches)/ParMultiDo(GroupIntoBatches)",
            "Seal [pending, progress, ts-check, watch]",
            "Arm/ParMultiDo(Arm) []",
            "FinishRun/Finish/ParMultiDo(Finish) []",
            "Report/KeyByWindow/AddKeys/Map/ParMultiDo(Anonymous)",
            "Report/HoldWindows/ParMultiDo(HoldWindow) [pending, ts-hold]",
            "Report/ToCommits/ParMultiDo(ToCommit) []"),
        steps(write().withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)));
  }

  @Test
  public void exactlyOnceState() throws Exception {
    Run run = new Run("r", "//t", "1-2-3-4", 5);
    SealedBatch batch = Counters.seal(Progress.START, Counters.block(List.of(1L)), 6);

    assertPinned(
        new ShardId.Coder(),
        new ShardId(run, 7, 16),
        "01225b5b0102723b01062f2f743b010e312d322d332d343b020a3b5d3b020e3b02203b5d");
    assertPinned(new Run.Coder(), run, "01195b0102723b01062f2f743b010e312d322d332d343b020a3b5d");
    assertPinned(
        new Progress.Coder(),
        Progress.START.afterSealing(batch.identity()),
        "01255b02003b02023b5b02023b0299bdfbb7e0d3e8e3c0013b02f9b4fdc6efd7d8bd163b5d3b5d");
    assertPinned(
        new Watch.Coder(),
        Watch.of(List.of(batch), Instant.ofEpochMilli(8)),
        "01145b02023b020c3b02003b02103b02103b02003b5d");
    assertEquals(SEALED_BATCH_WITH_BLOCK_V2, encode(new SealedBatch.Coder(), batch));
    SealedBatch restored = decode(new SealedBatch.Coder(), SEALED_BATCH_V1);
    assertEquals(batch.identity(), restored.identity());
    assertEquals(batch.changes(), restored.changes());
  }

  private static <T> void assertPinned(Coder<T> coder, T value, String hex) throws CoderException {
    assertEquals(hex, encode(coder, value));
    assertEquals(value, decode(coder, hex));
  }

  private static YtSortedTableIO.Write<Long> write() {
    return YtSortedTableIO.<Long>write()
        .withConnection(YtConnection.to("127.0.0.1"))
        .to("//t")
        .withMutationFn(id -> YtMutation.delete(Map.of("id", id)));
  }

  private static List<String> steps(YtSortedTableIO.Write<Long> write) {
    Pipeline pipeline = Pipeline.create();
    pipeline
        .apply(GenerateSequence.from(0))
        .apply(Window.into(FixedWindows.of(Duration.standardMinutes(1))))
        .apply(write);
    List<String> steps = new ArrayList<>();
    pipeline.traverseTopologically(
        new Pipeline.PipelineVisitor.Defaults() {
          @Override
          public void visitPrimitiveTransform(TransformHierarchy.Node node) {
            if (node.getFullName().startsWith("YtSortedTableIO.Write/")
                && !node.getFullName().contains("/OpenEveryKey/Read")
                && node.getTransform() instanceof ParDo.MultiOutput<?, ?> parDo) {
              DoFnSignature fn = DoFnSignatures.signatureForDoFn(parDo.getFn());
              TreeSet<String> ids = new TreeSet<>(fn.stateDeclarations().keySet());
              ids.addAll(fn.timerDeclarations().keySet());
              boolean ours = fn.fnClass().getName().startsWith("io.github.ytbeam");
              steps.add(
                  node.getFullName().replace("YtSortedTableIO.Write/", "")
                      + (ours ? " " + ids : ""));
            }
          }
        });
    return steps;
  }

  private static <T> String encode(Coder<T> coder, T value) throws CoderException {
    return HexFormat.of().formatHex(CoderUtils.encodeToByteArray(coder, value));
  }

  private static <T> T decode(Coder<T> coder, String hex) throws CoderException {
    return CoderUtils.decodeFromByteArray(coder, HexFormat.of().parseHex(hex));
  }
}
