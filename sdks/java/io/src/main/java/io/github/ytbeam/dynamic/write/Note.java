package io.github.ytbeam.dynamic.write;

import io.github.ytbeam.batch.Block;
import io.github.ytbeam.stored.VersionedCoder;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.CoderException;
import org.apache.beam.sdk.coders.InstantCoder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.NullableCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.util.CoderUtils;
import org.apache.beam.sdk.util.VarInt;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Instant;

/**
 * Side outputs of the encoding stage, sent through the shuffle as the annex of an empty block,
 * where the runner makes a step with several outputs slow. The committing stage emits them, with
 * the timestamp that they would have had.
 */
@Internal
public record Note(Instant timestamp, List<Tally> tallies, List<BadRecord> badRows) {
  /** The key of these blocks, in place of a shard's number. */
  public static final int KEY = -1;

  private static final Codec CODEC = new Codec();

  public static boolean isIn(Block block) {
    return block.rows() == 0 && block.annex().length > 0;
  }

  public static Note of(Block block) throws CoderException {
    return CoderUtils.decodeFromByteArray(CODEC, block.annex());
  }

  public KV<Integer, Block> toElement() throws CoderException {
    return KV.of(KEY, Block.EMPTY.withAnnex(CoderUtils.encodeToByteArray(CODEC, this)));
  }

  // Beam's own coder of a bad record needs the pipeline, and promises no stable bytes.
  private static final class Codec extends VersionedCoder<Note> {
    private static final ListCoder<Tally> TALLIES = ListCoder.of(new Tally.Coder());
    private static final StringUtf8Coder TEXT = StringUtf8Coder.of();
    private static final NullableCoder<String> ANY_TEXT = NullableCoder.of(TEXT);
    private static final NullableCoder<byte[]> ANY_BYTES = NullableCoder.of(ByteArrayCoder.of());

    @Override
    protected void write(Note note, OutputStream out) throws IOException {
      InstantCoder.of().encode(note.timestamp(), out);
      TALLIES.encode(note.tallies(), out);
      VarInt.encode(note.badRows().size(), out);
      for (BadRecord bad : note.badRows()) {
        ANY_TEXT.encode(bad.getRecord().getHumanReadableJsonRecord(), out);
        ANY_BYTES.encode(bad.getRecord().getEncodedRecord(), out);
        ANY_TEXT.encode(bad.getRecord().getCoder(), out);
        ANY_TEXT.encode(bad.getFailure().getException(), out);
        ANY_TEXT.encode(bad.getFailure().getExceptionStacktrace(), out);
        TEXT.encode(bad.getFailure().getDescription(), out);
      }
    }

    @Override
    protected Note read(int version, InputStream in) throws IOException {
      Instant timestamp = InstantCoder.of().decode(in);
      List<Tally> tallies = TALLIES.decode(in);
      List<BadRecord> badRows = new ArrayList<>();
      for (int left = VarInt.decodeInt(in); left > 0; left--) {
        badRows.add(
            BadRecord.builder()
                .setRecord(
                    BadRecord.Record.builder()
                        .setHumanReadableJsonRecord(ANY_TEXT.decode(in))
                        .setEncodedRecord(ANY_BYTES.decode(in))
                        .setCoder(ANY_TEXT.decode(in))
                        .build())
                .setFailure(
                    BadRecord.Failure.builder()
                        .setException(ANY_TEXT.decode(in))
                        .setExceptionStacktrace(ANY_TEXT.decode(in))
                        .setDescription(TEXT.decode(in))
                        .build())
                .build());
      }
      return new Note(timestamp, tallies, badRows);
    }
  }
}
