package io.github.ytbeam.batch;

import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.stored.VersionedCoder;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.util.VarInt;

/** Version 1 had a longer header, in one array with the body, and no annex. */
@Internal
public final class BlockCoder extends VersionedCoder<Block> {
  private static final long serialVersionUID = 1L;
  private static final ByteArrayCoder BYTES = ByteArrayCoder.of();

  @Override
  protected int version() {
    return 2;
  }

  @Override
  protected void write(Block block, OutputStream out) throws IOException {
    StringUtf8Coder.of().encode(block.table().stored(), out);
    VarInt.encode(block.rows(), out);
    VarInt.encode(block.bytes(), out);
    BYTES.encode(block.header(), out);
    BYTES.encode(block.body(), out);
    BYTES.encode(block.annex(), out);
  }

  @Override
  protected Block read(int version, InputStream in) throws IOException {
    TableRef table = TableRef.fromStored(StringUtf8Coder.of().decode(in));
    int rows = VarInt.decodeInt(in);
    long bytes = VarInt.decodeLong(in);
    if (version > 1) {
      return new Block(table, rows, bytes, BYTES.decode(in), BYTES.decode(in), BYTES.decode(in));
    }
    byte[] content = BYTES.decode(in);
    YsonParser parser = new YsonParser(content);
    byte[] header = BlockHeader.fromVersion1(parser.readNode());
    byte[] body = Arrays.copyOfRange(content, parser.position(), content.length);
    return new Block(table, rows, bytes, header, body, new byte[0]);
  }
}
