package io.github.ytbeam.client.http;

import com.google.common.primitives.Bytes;
import io.github.ytbeam.client.RowStream;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.util.Arrays;
import java.util.List;

/** Parses a range of a table's rows piece by piece, as its reply arrives. */
final class HttpRowStream implements RowStream {
  private static final int PIECE_BYTES = 1 << 20;

  private final long rangeRows;
  private Reply reply;
  private byte[] buffer;
  private int position;
  private long rowsRead;

  HttpRowStream(Reply start, long rangeRows) {
    this.rangeRows = rangeRows;
    this.reply = start;
    this.buffer = start.body();
  }

  @Override
  public List<Yson> next(int maxRows) throws YtException, InterruptedException {
    List<Yson> rows = parse(maxRows);
    while (rows.isEmpty() && reply.goesOn()) {
      readPiece();
      rows = parse(maxRows);
    }
    // The last rows count only if nothing follows them, neither more rows nor an error.
    if (rows.isEmpty() || rowsRead + rows.size() >= rangeRows) {
      if (reply.goesOn()) {
        readPiece();
      }
      if (reply.goesOn()) {
        throw reply.unreadable("it goes on behind a range of " + rangeRows + " rows");
      }
      rows.addAll(reply.rowsIn(Arrays.copyOfRange(buffer, position, buffer.length)));
      position = buffer.length;
    }
    rowsRead += rows.size();
    if (rowsRead == 0 || rowsRead > rangeRows) {
      throw reply.unreadable("it has " + rowsRead + " rows for a range of " + rangeRows);
    }
    if (!rows.stream().allMatch(Yson.MapNode.class::isInstance)) {
      throw reply.unreadable("it has a row that is not a map");
    }
    return rows;
  }

  @Override
  public void close() {
    reply.abandon();
  }

  private List<Yson> parse(int maxRows) {
    YsonParser parser = new YsonParser(buffer).seek(position);
    List<Yson> rows = parser.readWholeItems(maxRows);
    position = parser.position();
    return rows;
  }

  /** Pieces double while a row does not fit, so that a large one is not parsed again and again. */
  private void readPiece() throws YtException, InterruptedException {
    int unparsed = buffer.length - position;
    if (unparsed >= Call.MAX_ROWS_BYTES) {
      throw reply.unreadable("it has no whole row in " + unparsed + " bytes");
    }
    reply = reply.nextPiece(Math.max(PIECE_BYTES, unparsed));
    buffer = Bytes.concat(Arrays.copyOfRange(buffer, position, buffer.length), reply.body());
    position = 0;
  }
}
