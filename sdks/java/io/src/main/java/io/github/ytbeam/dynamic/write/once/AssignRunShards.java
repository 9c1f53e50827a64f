package io.github.ytbeam.dynamic.write.once;

import io.github.ytbeam.batch.Block;
import io.github.ytbeam.batch.BlockCoder;
import io.github.ytbeam.dynamic.ledger.ShardId;
import io.github.ytbeam.dynamic.write.WriteSpec;
import io.github.ytbeam.launch.RunScoped;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;

/**
 * Moves blocks from the table's current shards to those that the run has pinned.
 *
 * <p>A job that is restored is built anew, with a new run id, yet must go on with the old run and
 * its shards. So blocks pass through a fixed set of keys whose state holds both, and an empty block
 * gives every key that state at the start. A side input would not do: Flink files it under a tag
 * that changes from one build of a pipeline to the next.
 */
@Internal
public final class AssignRunShards
    extends PTransform<PCollection<KV<Integer, Block>>, PCollection<KV<ShardId, Block>>>
    implements RunScoped {
  private static final int KEYS = 64;

  private final WriteSpec spec;

  public AssignRunShards(WriteSpec spec) {
    this.spec = spec;
  }

  @Override
  public PCollection<KV<ShardId, Block>> expand(PCollection<KV<Integer, Block>> blocks) {

    List<KV<Integer, Block>> oneForEachKey =
        IntStream.range(0, KEYS).mapToObj(key -> KV.of(key, Block.EMPTY)).toList();
    // Use Create, since Flink gives an Impulse no stable id and could not restore a changed job.
    PCollection<KV<Integer, Block>> openers =
        blocks
            .getPipeline()
            .apply("OpenEveryKey", Create.of(oneForEachKey).withCoder(blocks.getCoder()));
    PCollection<KV<Integer, Block>> keyed =
        blocks.apply("ToFixedKeys", ParDo.of(new ToFixedKeysFn())).setCoder(blocks.getCoder());
    return PCollectionList.of(keyed)
        .and(openers)
        .apply("Flatten", Flatten.pCollections())
        .apply("Route", ParDo.of(new RouteFn(spec)))
        .setCoder(KvCoder.of(new ShardId.Coder(), new BlockCoder()));
  }

  @Override
  public boolean repeatsInEachLaunch() {
    return !spec.launch().run().isNamed();
  }

  private static final class ToFixedKeysFn extends DoFn<KV<Integer, Block>, KV<Integer, Block>> {

    @ProcessElement
    public void processElement(
        @Element KV<Integer, Block> block, OutputReceiver<KV<Integer, Block>> out) {
      out.output(KV.of(Math.floorMod(block.getKey(), KEYS), block.getValue()));
    }
  }
}
