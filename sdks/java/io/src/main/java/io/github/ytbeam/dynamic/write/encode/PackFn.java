package io.github.ytbeam.dynamic.write.encode;

import com.google.common.collect.Comparators;
import io.github.ytbeam.batch.BatchLimits;
import io.github.ytbeam.batch.Block;
import io.github.ytbeam.batch.BlockPacker;
import io.github.ytbeam.connection.ResourceFn;
import io.github.ytbeam.rate.MemoryBudget;
import java.util.function.BiConsumer;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.schemas.logicaltypes.Timestamp;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Instant;

/**
 * Fills each shard's blocks from many {@link Parcels}, and passes other blocks on. It gains only on
 * a runner where this step's bundle spans many bundles of the step before.
 */
@Internal
public final class PackFn extends ResourceFn<KV<Integer, Block>, KV<Integer, Block>, BlockPacker> {
  private transient Instant earliest;

  public PackFn(BatchLimits limits) {
    super(() -> new BlockPacker(limits, MemoryBudget.PACKING));
  }

  @StartBundle
  public void startBundle() {
    earliest = GlobalWindow.INSTANCE.maxTimestamp();
  }

  @ProcessElement
  public void processElement(
      @Element KV<Integer, Block> element,
      @Timestamp Instant timestamp,
      OutputReceiver<KV<Integer, Block>> out) {
    if (element.getKey() != Parcels.KEY) {
      out.output(element);
      return;
    }
    earliest = Comparators.min(earliest, timestamp);
    BlockPacker packer = resource();
    BiConsumer<Integer, Block> full = (shard, block) -> out.output(KV.of(shard, block));
    Parcels.open(
        element.getValue(),
        (change, shard) -> packer.add(change.table(), shard, change, change.window(), full));
  }

  @FinishBundle
  public void finishBundle(FinishBundleContext context) {
    resource()
        .flush(
            (shard, block) -> context.output(KV.of(shard, block), earliest, GlobalWindow.INSTANCE));
  }
}
