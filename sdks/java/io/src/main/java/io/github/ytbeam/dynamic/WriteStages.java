package io.github.ytbeam.dynamic;

import io.github.ytbeam.batch.BatchLimits;
import io.github.ytbeam.batch.Block;
import io.github.ytbeam.batch.BlockCoder;
import io.github.ytbeam.batch.GlobalWindowing;
import io.github.ytbeam.dynamic.ledger.Run;
import io.github.ytbeam.dynamic.ledger.SealedBatch;
import io.github.ytbeam.dynamic.ledger.ShardId;
import io.github.ytbeam.dynamic.write.Counts;
import io.github.ytbeam.dynamic.write.Tags;
import io.github.ytbeam.dynamic.write.Tally;
import io.github.ytbeam.dynamic.write.WindowIds;
import io.github.ytbeam.dynamic.write.WriteSpec;
import io.github.ytbeam.dynamic.write.commit.CommitFn;
import io.github.ytbeam.dynamic.write.commit.PortableBatches;
import io.github.ytbeam.dynamic.write.encode.EncodeFn;
import io.github.ytbeam.dynamic.write.encode.Outlet;
import io.github.ytbeam.dynamic.write.encode.PackFn;
import io.github.ytbeam.dynamic.write.once.ArmFn;
import io.github.ytbeam.dynamic.write.once.AssignRunShards;
import io.github.ytbeam.dynamic.write.once.CheckInput;
import io.github.ytbeam.dynamic.write.once.CommitSortedFn;
import io.github.ytbeam.dynamic.write.once.FinishRun;
import io.github.ytbeam.dynamic.write.once.SealFn;
import io.github.ytbeam.dynamic.write.report.ReportCommits;
import io.github.ytbeam.launch.RunnerProfile;
import java.util.List;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.GroupIntoBatches;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.SimpleFunction;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.transforms.windowing.GlobalWindows;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.TupleTagList;
import org.apache.beam.sdk.values.WindowingStrategy;

/**
 * Wires the stages of a write. Their names are a stored format: a savepoint finds state by them.
 *
 * <pre>
 * at least once, none     Encode - GroupIntoBatches - Commit - Report
 * exactly once, bounded   Encode - PinShards - CheckInput - GroupByKey - CommitSorted - Report
 * exactly once, stream    Encode - PinShards - GroupIntoBatches - Seal - Arm, and Seal - Report
 * </pre>
 *
 * <p>In a Flink stream, {@code Pack} follows {@code Encode}.
 *
 * <p>Batches form in the global window, where no row is ever late and windows cannot fragment them.
 */
@Internal
public final class WriteStages {
  private WriteStages() {}

  public static <T, R> PCollection<R> apply(
      PCollection<T> input, WritePlan<T> plan, SimpleFunction<Counts, R> toCommit) {

    WriteSpec spec = plan.spec();
    WindowIds windowIds = new WindowIds(input.getWindowingStrategy());
    Outlet outlet = outletFor(input, spec, windowIds);
    boolean hasSideOutputs = outlet != Outlet.ONE_OUTPUT;
    PCollectionTuple encoded =
        input.apply(
            "Encode",
            ParDo.of(new EncodeFn<>(spec, plan.reader(), input.getCoder(), windowIds, outlet))
                .withOutputTags(
                    Tags.BLOCKS,
                    hasSideOutputs
                        ? TupleTagList.of(Tags.TALLIES).and(Tags.BAD_ROWS)
                        : TupleTagList.empty()));
    PCollection<KV<Integer, Block>> blocks =
        encoded.get(Tags.BLOCKS).setCoder(KvCoder.of(VarIntCoder.of(), new BlockCoder()));
    // Flink copies each element for a step that assigns windows. Dataflow's updates need the step.
    blocks =
        outlet != Outlet.BLOCKS
                && input.getWindowingStrategy().getWindowFn() instanceof GlobalWindows
            ? blocks.setWindowingStrategyInternal(WindowingStrategy.globalDefault())
            : blocks.apply("BlocksToGlobalWindow", GlobalWindowing.reset());
    if (outlet == Outlet.PARCELS) {
      blocks =
          blocks.apply("Pack", ParDo.of(new PackFn(spec.limits()))).setCoder(blocks.getCoder());
    }
    PCollectionTuple committed =
        spec.isExactlyOnce() ? commitOnce(blocks, spec) : commitWithRetries(blocks, spec);

    Coder<BadRecord> badRecordCoder = BadRecord.getCoder(input.getPipeline());
    for (PCollectionTuple stage :
        hasSideOutputs ? List.of(encoded, committed) : List.of(committed)) {
      stage.get(Tags.TALLIES).setCoder(new Tally.Coder());
      stage.get(Tags.BAD_ROWS).setCoder(badRecordCoder);
    }
    if (spec.isExactlyOnce()) {
      committed.get(Tags.ENDED_SHARDS).setCoder(KvCoder.of(new Run.Coder(), VarIntCoder.of()));
      committed.get(Tags.ENDED_SHARDS).apply("FinishRun", new FinishRun(spec));
    }
    ErrorHandler<BadRecord, ?> errorHandler = plan.settings().errorHandler;
    if (errorHandler != null) {
      if (hasSideOutputs) {
        errorHandler.addErrorCollection(
            encoded.get(Tags.BAD_ROWS).apply("BadRowsToGlobalWindow", GlobalWindowing.reset()));
      }
      errorHandler.addErrorCollection(committed.get(Tags.BAD_ROWS));
    }
    PCollectionList<Tally> tallies =
        hasSideOutputs
            ? PCollectionList.of(
                encoded.get(Tags.TALLIES).apply("TalliesToGlobalWindow", GlobalWindowing.reset()))
            : PCollectionList.empty(input.getPipeline());
    return tallies
        .and(committed.get(Tags.TALLIES))
        .apply(
            "Report",
            new WriteLaunch<>(
                plan,
                input,
                encoded.get(Tags.BLOCKS),
                new ReportCommits<>(input.getWindowingStrategy(), toCommit)));
  }

  private static Outlet outletFor(PCollection<?> input, WriteSpec spec, WindowIds windowIds) {
    RunnerProfile runner = RunnerProfile.of(input.getPipeline().getOptions());
    if (!spec.bounded()) {
      return runner.countsBundlesPerStep() ? Outlet.PARCELS : Outlet.BLOCKS;
    }
    // A window's tallies hold the watermark by their timestamps, which batching would not keep.
    return runner.isSlowWithSideOutputs() && windowIds.isGlobal()
        ? Outlet.ONE_OUTPUT
        : Outlet.BLOCKS;
  }

  private static PCollectionTuple commitWithRetries(
      PCollection<KV<Integer, Block>> blocks, WriteSpec spec) {
    PCollection<KV<Integer, Iterable<Block>>> batches =
        RunnerProfile.of(blocks.getPipeline().getOptions()).expiresWindows()
            ? blocks.apply("GroupIntoBatches", batches(spec))
            : blocks
                .apply("PortableBatches", new PortableBatches(spec))
                .apply("DefaultTrigger", GlobalWindowing.reset());
    return batches.apply(
        "Commit",
        ParDo.of(new CommitFn(spec)).withOutputTags(Tags.TALLIES, TupleTagList.of(Tags.BAD_ROWS)));
  }

  private static PCollectionTuple commitOnce(
      PCollection<KV<Integer, Block>> blocks, WriteSpec spec) {
    PCollection<KV<ShardId, Block>> pinned = blocks.apply("PinShards", new AssignRunShards(spec));
    TupleTagList sideOutputs = TupleTagList.of(Tags.BAD_ROWS);
    if (blocks.isBounded() == PCollection.IsBounded.BOUNDED) {
      return pinned
          .apply("CheckInput", new CheckInput(spec))
          .apply("GroupByShard", GroupByKey.create())
          .apply(
              "CommitSorted",
              ParDo.of(new CommitSortedFn(spec))
                  .withOutputTags(Tags.TALLIES, sideOutputs.and(Tags.ENDED_SHARDS)));
    }
    PCollectionTuple sealed =
        pinned
            .apply("GroupIntoBatchesOnce", batches(spec))
            .apply(
                "Seal",
                ParDo.of(new SealFn(spec))
                    .withOutputTags(
                        Tags.TALLIES, sideOutputs.and(Tags.REQUESTS).and(Tags.ENDED_SHARDS)));
    sealed
        .get(Tags.REQUESTS)
        .setCoder(KvCoder.of(new ShardId.Coder(), new SealedBatch.Coder()))
        .apply("Arm", ParDo.of(new ArmFn(spec)));
    return sealed;
  }

  private static <K> GroupIntoBatches<K, Block> batches(WriteSpec spec) {
    BatchLimits limits = spec.limits();
    return GroupIntoBatches.<K, Block>ofByteSize(
            limits.maxWeight(),
            block -> limits.weight(block.rows(), block.bytes() + block.annex().length))
        .withMaxBufferingDuration(spec.options().maxBufferingDuration());
  }
}
