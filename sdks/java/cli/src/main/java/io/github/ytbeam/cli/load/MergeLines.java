package io.github.ytbeam.cli.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingLong;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Multimaps;
import com.google.common.hash.Hashing;
import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.DeadLetters;
import io.github.ytbeam.launch.RunnerLimits;
import io.github.ytbeam.metrics.MetricCatalog;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.coders.BooleanCoder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TupleTagList;

/**
 * Sets bad lines aside and merges the others by key, since neither Beam nor the sink keeps their
 * order.
 */
final class MergeLines extends PTransform<PCollection<Line>, PCollectionTuple> {
  private static final long serialVersionUID = 1L;

  static final TupleTag<Line> LINES = new TupleTag<>("lines") {};
  static final TupleTag<BadRecord> BAD_LINES = new TupleTag<>("badLines") {};

  /** Each key whose lines were changed, with the number of them that the sink does not get. */
  static final TupleTag<KV<String, Long>> MERGED_KEYS = new TupleTag<>("mergedKeys") {};

  private static final TupleTag<KV<Integer, KV<KV<String, Boolean>, Line>>> KEYED =
      new TupleTag<>("keyed") {};

  /** Which of a key's lines a job writes. */
  enum Part {
    ALL,
    UP_TO_LAST_DELETE,
    AFTER_LAST_DELETE
  }

  private final LineKeys.Spec spec;
  private final Part part;
  private final int buckets;

  /** Keys are grouped in buckets, because DirectRunner would make a bundle of each single key. */
  MergeLines(LineKeys.Spec spec, Part part, int buckets) {
    this.spec = spec;
    this.part = part;
    this.buckets = buckets;
  }

  @Override
  public PCollectionTuple expand(PCollection<Line> lines) {
    PCollectionTuple keyed =
        lines.apply(
            "Key",
            ParDo.of(new KeyFn(spec, part, buckets))
                .withOutputTags(KEYED, TupleTagList.of(BAD_LINES)));
    PCollectionTuple merged =
        keyed
            .get(KEYED)
            .setCoder(
                KvCoder.of(
                    VarIntCoder.of(),
                    KvCoder.of(KvCoder.of(StringUtf8Coder.of(), BooleanCoder.of()), Line.CODER)))
            .apply(GroupByKey.create())
            .apply(
                "Merge",
                ParDo.of(new MergeFn(spec, part))
                    .withOutputTags(LINES, TupleTagList.of(MERGED_KEYS)));
    merged.get(LINES).setCoder(Line.CODER);
    merged.get(MERGED_KEYS).setCoder(KvCoder.of(StringUtf8Coder.of(), VarLongCoder.of()));
    return merged.and(
        BAD_LINES, keyed.get(BAD_LINES).setCoder(BadRecord.getCoder(lines.getPipeline())));
  }

  static final class KeyFn extends DoFn<Line, KV<Integer, KV<KV<String, Boolean>, Line>>> {
    private static final long serialVersionUID = 1L;

    private final LineKeys.Spec spec;
    private final Part part;
    private final int buckets;
    private transient LineKeys keys;

    private KeyFn(LineKeys.Spec spec, Part part, int buckets) {
      this.spec = spec;
      this.part = part;
      this.buckets = buckets;
    }

    @Setup
    public void setup() {
      keys = new LineKeys(spec);
    }

    @ProcessElement
    public void processElement(@Element Line line, MultiOutputReceiver out) {
      LineKeys.Key key;
      try {
        key = keys.of(line);
      } catch (BadRowException | IllegalArgumentException e) {
        // The job for the deletes has reported it already.
        if (part != Part.AFTER_LAST_DELETE) {
          MetricCatalog.ROWS_REJECTED.inc();
          out.get(BAD_LINES)
              .output(new DeadLetters(RunnerLimits.NONE).ofElement(line, Line.CODER, e));
        }
        return;
      }
      int bucket =
          Math.floorMod(Hashing.murmur3_32_fixed().hashString(key.row(), UTF_8).asInt(), buckets);
      out.get(KEYED).output(KV.of(bucket, KV.of(KV.of(key.row(), key.setApart()), line)));
    }
  }

  private static final class MergeFn
      extends DoFn<KV<Integer, Iterable<KV<KV<String, Boolean>, Line>>>, Line> {
    private static final long serialVersionUID = 1L;

    private final LineKeys.Spec spec;
    private final Part part;

    private MergeFn(LineKeys.Spec spec, Part part) {
      this.spec = spec;
      this.part = part;
    }

    @ProcessElement
    public void processElement(
        @Element KV<Integer, Iterable<KV<KV<String, Boolean>, Line>>> bucket,
        MultiOutputReceiver out) {
      ListMultimap<KV<String, Boolean>, Line> byKey =
          MultimapBuilder.hashKeys().arrayListValues(1).build();
      bucket.getValue().forEach(keyed -> byKey.put(keyed.getKey(), keyed.getValue()));
      KeyMerger merger = new KeyMerger(spec.rules(), spec.schema());
      Multimaps.asMap(byKey)
          .forEach(
              (key, all) -> {
                List<Line> lines = partOf(all);
                List<Line> merged = merger.merge(lines);
                merged.forEach(out.get(LINES)::output);
                if (!merged.equals(lines)) {
                  long dropped = (long) lines.size() - merged.size();
                  Totals.LINES_MERGED.inc(dropped);
                  out.get(MERGED_KEYS).output(KV.of(key.getKey(), dropped));
                }
              });
    }

    private List<Line> partOf(List<Line> unordered) {
      List<Line> lines = new ArrayList<>(unordered);
      lines.sort(comparingLong(line -> line.place().order()));
      if (part == Part.ALL) {
        return lines;
      }
      int cut = lines.size();
      while (cut > 0
          && spec.rules().toMutation().apply(lines.get(cut - 1)).getMode() != YtWriteMode.DELETE) {
        cut--;
      }
      return part == Part.UP_TO_LAST_DELETE
          ? lines.subList(0, cut)
          : lines.subList(cut, lines.size());
    }
  }
}
