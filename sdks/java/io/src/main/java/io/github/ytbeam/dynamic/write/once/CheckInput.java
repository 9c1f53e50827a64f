package io.github.ytbeam.dynamic.write.once;

import io.github.ytbeam.batch.Block;
import io.github.ytbeam.dynamic.ledger.Run;
import io.github.ytbeam.dynamic.ledger.ShardId;
import io.github.ytbeam.dynamic.ledger.Total;
import io.github.ytbeam.dynamic.write.Note;
import io.github.ytbeam.dynamic.write.WriteSpec;
import io.github.ytbeam.dynamic.write.WriteStageFn;
import java.io.IOException;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;

/**
 * Checks that bounded input is the same as in earlier attempts, and puts the run on record.
 *
 * <p>Its output is the input, flattened with the check's empty result. A {@code GroupByKey} after
 * it therefore yields nothing until the check has passed, and no row has to wait anywhere else.
 */
@Internal
public final class CheckInput
    extends PTransform<PCollection<KV<ShardId, Block>>, PCollection<KV<ShardId, Block>>> {

  private final WriteSpec spec;

  public CheckInput(WriteSpec spec) {
    this.spec = spec;
  }

  @Override
  public PCollection<KV<ShardId, Block>> expand(PCollection<KV<ShardId, Block>> blocks) {
    PCollection<KV<ShardId, Block>> none =
        blocks
            .apply("Digest", ParDo.of(new DigestFn()))
            .setCoder(KvCoder.of(new Run.Coder(), new Total.Coder()))
            .apply("Sum", Combine.<Run, Total>perKey(Total::and))
            .apply("Compare", ParDo.of(new CompareFn(spec)))
            .setCoder(blocks.getCoder());
    return PCollectionList.of(blocks).and(none).apply("Flatten", Flatten.pCollections());
  }

  private static final class DigestFn extends DoFn<KV<ShardId, Block>, KV<Run, Total>> {

    @ProcessElement
    public void processElement(
        @Element KV<ShardId, Block> block, OutputReceiver<KV<Run, Total>> out) {
      if (!Note.isIn(block.getValue())) {
        out.output(KV.of(block.getKey().run(), Total.of(block.getValue().unpack())));
      }
    }
  }

  private static final class CompareFn extends WriteStageFn<KV<Run, Total>, KV<ShardId, Block>> {

    private CompareFn(WriteSpec spec) {
      super(spec);
    }

    @ProcessElement
    public void processElement(@Element KV<Run, Total> input)
        throws IOException, InterruptedException {
      Run run = input.getKey();
      retries()
          .run(
              "record the input of run " + run.id(),
              () -> worker().ledger().fixInput(run, input.getValue()));
      worker().runs().enter(run, spec.launch().run(), retries());
    }
  }
}
