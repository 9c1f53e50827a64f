package io.github.ytbeam.dynamic.ledger;

import com.fasterxml.sort.DataReader;
import com.fasterxml.sort.DataReaderFactory;
import com.fasterxml.sort.DataWriter;
import com.fasterxml.sort.DataWriterFactory;
import com.fasterxml.sort.IteratingSorter;
import com.fasterxml.sort.SortConfig;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import io.github.ytbeam.batch.BatchLimits;
import io.github.ytbeam.batch.Block;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.batch.Dictionary;
import io.github.ytbeam.batch.StoredColumn;
import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.protocol.yson.PackedValues;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a shard of bounded input into batches that depend only on which rows it has, not on their
 * order or their blocks. Rows are sorted by table, key and digest, on disk if need be.
 *
 * <p>The order and the cut are a stored format: a later attempt must find the same batches. The
 * user's limits, which may change, apply to the transactions within each batch.
 */
@Internal
public final class SortedBatches implements Iterator<SortedBatches.Batch>, Closeable {
  private static final BatchLimits CUT = new BatchLimits(10_000, 10 << 20);
  private static final long SORT_MEMORY = 16 << 20;
  private static final int RECORD_OVERHEAD = 24;
  private static final int RECORD_HEAD_BYTES = 64;
  private static final List<YtWriteMode> MODES = List.of(YtWriteMode.values());

  /** A batch's rows in order, with the digest of each. */
  public record Batch(List<Change> changes, List<byte[]> digests) {}

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Sorted(Change change, byte[] digest) {}

  private final Dictionary<StoredColumn> columns = new Dictionary<>();
  private final Dictionary<String> windows = new Dictionary<>();
  private final List<File> spilled = new ArrayList<>();
  private final IteratingSorter<byte[]> sorter =
      new IteratingSorter<>(
          new SortConfig().withMaxMemoryUsage(SORT_MEMORY).withTempFileProvider(this::newFile),
          new DataReaderFactory<>() {
            @Override
            public DataReader<byte[]> constructReader(InputStream in) {
              return new SpillReader(new BufferedInputStream(in));
            }
          },
          new DataWriterFactory<>() {
            @Override
            public DataWriter<byte[]> constructWriter(OutputStream out) {
              return new SpillWriter(new BufferedOutputStream(out));
            }
          },
          Arrays::compareUnsigned);
  private PeekingIterator<Sorted> rows = Iterators.peekingIterator(Collections.emptyIterator());
  private Shape latest = new Shape(List.of(), Yson.of(List.of()));
  private long rowCount;
  private long rowBytes;

  /** Reads and sorts all the blocks. The caller must close this object even if sorting fails. */
  public void sort(Iterable<Block> blocks) throws IOException {
    Iterator<Change> unsorted =
        Iterators.concat(
            Iterators.transform(blocks.iterator(), block -> block.unpack().iterator()));
    Iterator<byte[]> sorted =
        sorter.sort(
            new RecordReader() {
              @Override
              public byte @Nullable [] readNext() {
                return unsorted.hasNext() ? toRecord(unsorted.next()) : null;
              }
            });
    rows = Iterators.peekingIterator(Iterators.transform(sorted, this::fromRecord));
  }

  /** Returns about how many bytes of rows this holds in memory at a time. */
  public long heldBytes() {
    long batch = Math.min(CUT.maxBytes(), rowBytes / Math.max(1, rowCount) * CUT.maxRows());
    return spilled.isEmpty() ? rowBytes : batch;
  }

  @Override
  public boolean hasNext() {
    return rows.hasNext();
  }

  @Override
  public Batch next() {
    Batch batch = new Batch(new ArrayList<>(), new ArrayList<>());
    long bytes = 0;
    do {
      Sorted row = rows.next();
      bytes += row.change().bytes();
      batch.changes().add(row.change());
      batch.digests().add(row.digest());
    } while (rows.hasNext()
        && !CUT.overflows(batch.changes().size(), bytes, rows.peek().change().bytes()));
    return batch;
  }

  @Override
  public synchronized void close() {
    sorter.close();
    // The sorter leaves its files behind when it fails.
    spilled.forEach(File::delete);
  }

  private File newFile() throws IOException {
    File file = Files.createTempFile("ytbeam-sort-", ".tmp").toFile();
    spilled.add(file);
    return file;
  }

  /** Encodes a row to sort by table, key and digest. Rows equal in those are interchangeable. */
  private byte[] toRecord(Change change) {
    rowCount++;
    rowBytes += change.bytes();
    YsonBinary record =
        new YsonBinary(change.bytes() + RECORD_HEAD_BYTES)
            .node(Yson.of(change.table().stored()))
            .node(Yson.of(change.identity()))
            .node(Yson.of(RowDigest.of(change)))
            .int64(MODES.indexOf(change.mode()))
            .int64(windows.indexOf(change.window()))
            .int64(change.bytes())
            .put(shapeOf(change.columns()).encoded());
    for (int i = 0; i < change.values().size(); i++) {
      change.writeValue(i, record);
    }
    return record.toByteArray();
  }

  @SuppressWarnings("ReferenceEquality")
  private Shape shapeOf(List<StoredColumn> present) {
    // Compare by reference, since equals() would compare every column for every row.
    if (latest.columns() != present) {
      List<Yson> indexes = present.stream().map(each -> Yson.of(columns.indexOf(each))).toList();
      latest = new Shape(present, Yson.of(indexes));
    }
    return latest;
  }

  private List<StoredColumn> readShape(YsonParser in) {
    if (!in.skip(latest.encoded())) {
      Yson indexes = in.readNode();
      latest =
          new Shape(indexes.asList().stream().map(i -> columns.get(i.asLong())).toList(), indexes);
    }
    return latest.columns();
  }

  private Sorted fromRecord(byte[] record) {
    YsonParser in = new YsonParser(record);
    TableRef table = TableRef.fromStored(in.readNode().asString());
    in.skipBinaryNode();
    byte[] digest = in.readNode().asBytes();
    YtWriteMode mode = MODES.get((int) in.readLong());
    String window = windows.get(in.readLong());
    int bytes = (int) in.readLong();
    List<StoredColumn> present = readShape(in);
    int[] bounds = new int[2 * present.size()];
    for (int i = 0; i < bounds.length; i += 2) {
      bounds[i] = in.position();
      in.skipBinaryNode();
      bounds[i + 1] = in.position();
    }
    return new Sorted(
        new Change(table, mode, present, new PackedValues(record, bounds), window, bytes), digest);
  }

  /** A row's columns with their encoding, kept because the next row mostly has the same. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Shape(List<StoredColumn> columns, byte[] encoded) {
    Shape(List<StoredColumn> columns, Yson indexes) {
      this(columns, YsonBinary.write(indexes));
    }
  }

  private abstract static class RecordReader extends DataReader<byte[]> {
    @Override
    public int estimateSizeInBytes(byte[] record) {
      return record.length + RECORD_OVERHEAD;
    }

    @Override
    public void close() throws IOException {}
  }

  private static final class SpillReader extends RecordReader {
    private final InputStream in;

    private SpillReader(InputStream in) {
      this.in = in;
    }

    // An empty record marks the end, so that a truncated file is an error and not fewer rows.
    @Override
    public byte @Nullable [] readNext() throws IOException {
      byte[] record = ByteArrayCoder.of().decode(in);
      return record.length == 0 ? null : record;
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }

  private static final class SpillWriter extends DataWriter<byte[]> {
    private final OutputStream out;

    private SpillWriter(OutputStream out) {
      this.out = out;
    }

    @Override
    public void writeEntry(byte[] record) throws IOException {
      ByteArrayCoder.of().encode(record, out);
    }

    @Override
    public void close() throws IOException {
      try (out) {
        writeEntry(new byte[0]);
      }
    }
  }
}
