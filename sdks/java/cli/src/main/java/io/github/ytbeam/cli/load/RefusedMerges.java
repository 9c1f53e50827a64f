package io.github.ytbeam.cli.load;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.io.IOException;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.join.CoGbkResult;
import org.apache.beam.sdk.transforms.join.CoGroupByKey;
import org.apache.beam.sdk.transforms.join.KeyedPCollectionTuple;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TupleTag;

/**
 * Counts the merged rows that were refused after all, as by a unique index. Nobody can tell which
 * of their lines was at fault, so a good one may be hidden and the load must fail.
 */
final class RefusedMerges {
  private static final TupleTag<Boolean> REFUSED = new TupleTag<>("refused") {};
  private static final TupleTag<Long> DROPPED = new TupleTag<>("dropped") {};

  private RefusedMerges() {}

  static void count(
      LineKeys.Spec spec,
      PCollection<KV<String, Long>> mergedKeys,
      PCollection<BadRecord> refusals) {
    KeyedPCollectionTuple.of(DROPPED, mergedKeys)
        .and(REFUSED, refusals.apply("KeyRefusals", ParDo.of(new KeyFn(spec))))
        .apply("JoinRefusals", CoGroupByKey.create())
        .apply("CountRefusedMerges", ParDo.of(new CountFn()));
  }

  static final class KeyFn extends DoFn<BadRecord, KV<String, Boolean>> {
    private static final long serialVersionUID = 1L;

    private final LineKeys.Spec spec;
    private transient LineKeys keys;

    private KeyFn(LineKeys.Spec spec) {
      this.spec = spec;
    }

    @Setup
    public void setup() {
      keys = new LineKeys(spec);
    }

    @ProcessElement
    public void processElement(@Element BadRecord bad, OutputReceiver<KV<String, Boolean>> out)
        throws IOException, BadRowException {
      Line line = DeadLetter.lineOf(bad);
      byte[] encoded = requireNonNull(bad.getRecord().getEncodedRecord());
      String key =
          line == null
              ? keys.ofSent(YsonParser.parse(new String(encoded, US_ASCII)))
              : keys.of(line).row();
      out.output(KV.of(key, true));
    }
  }

  private static final class CountFn extends DoFn<KV<String, CoGbkResult>, Void> {
    private static final long serialVersionUID = 1L;

    @ProcessElement
    public void processElement(@Element KV<String, CoGbkResult> key) {
      if (!Iterables.isEmpty(key.getValue().getAll(REFUSED))) {
        for (long dropped : key.getValue().getAll(DROPPED)) {
          Totals.MERGES_REFUSED.inc();
          Totals.MERGED_LINES_REFUSED.inc(dropped);
        }
      }
    }
  }
}
