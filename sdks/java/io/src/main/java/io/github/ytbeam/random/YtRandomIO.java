package io.github.ytbeam.random;

import static com.google.common.base.Preconditions.checkArgument;

import io.github.ytbeam.Clusters;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.YtCopyingTransform;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.protocol.schema.RowLimits;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonText;
import java.util.List;
import java.util.function.LongFunction;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;

/**
 * Random rows, to try a pipeline or to put a cluster under load.
 *
 * <pre>{@code
 * pipeline
 *     .apply(YtRandomIO.read().fitting(yt, "//tmp/load").withRowCount(10_000_000))
 *     .apply(YtSortedTableIO.<Row>write().withConnection(yt).to("//tmp/load"));
 * }</pre>
 *
 * <p>A row follows from the options and its number alone. So a replay gives the same rows, whatever
 * the runner and the number of partitions.
 *
 * <p>Every column gets a value, except a computed one and an optional one whose type cannot be
 * written. A list or a dict has one item, and a variant takes its first alternative. An unbounded
 * read stamps each row with the time at which it is read.
 */
public final class YtRandomIO {
  private static final int MAX_PARTITIONS = 10_000;

  private YtRandomIO() {}

  /** Returns an endless stream of 1 KiB rows with the text fields {@code key} and {@code data}. */
  public static Read read() {
    return new Read();
  }

  /** See {@link YtRandomIO}. Each method returns a changed copy. */
  public static final class Read extends YtCopyingTransform<PBegin, PCollection<Row>, Read> {
    private String schema = "[{name=key;type=utf8;sort_order=ascending};{name=data;type=utf8}]";
    private long seed;
    private int rowSize = 1024;
    private long keyRange = Long.MAX_VALUE;
    private int partitions = 3;
    private long rowCount = Long.MAX_VALUE;
    private long rowsPerSecond = Long.MAX_VALUE;
    private boolean unbounded;

    private Read() {}

    /** Makes rows that a table with this schema takes, given as text YSON. */
    public Read withSchema(String ysonSchema) {
      Read changed = with(copy -> copy.schema = ysonSchema);
      changed.rows().schema(); // Refuses a schema that no row can fit.
      return changed;
    }

    /** Makes rows that an existing table takes. It reads the table's schema now. */
    public Read fitting(YtConnection connection, String table) {
      RichPath path = RichPath.parse(table);
      try (Lease<YtClient> client = new Clusters(connection).resolve(path.cluster()).client()) {
        Yson schema = client.get().getAttributes(path.path(), List.of("schema")).get("schema");
        checkArgument(schema != null, "%s is not a table", table);
        return withSchema(YsonText.write(schema));
      } catch (YtException e) {
        throw new IllegalArgumentException(
            "Cannot read the schema of " + table + ": " + e.getMessage(), e);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IllegalStateException("Interrupted while reading the schema of " + table, e);
      }
    }

    /** Sets the seed from which the rows are made. The default is 0. */
    public Read withSeed(long seed) {
      return with(copy -> copy.seed = seed);
    }

    /** Ends after this many rows in all, which makes the collection bounded. */
    public Read withRowCount(long rows) {
      checkArgument(rows >= 0, "rowCount must not be negative, but is %s", rows);
      return with(copy -> copy.rowCount = rows);
    }

    /** Keeps the output unbounded despite {@link #withRowCount}. It ends like a drained stream. */
    public Read asUnbounded() {
      return with(copy -> copy.unbounded = true);
    }

    /** Sets how many readers can work at once, from 1 to 10,000. The default is 3. */
    public Read withPartitions(int partitions) {
      checkRange("partitions", partitions, MAX_PARTITIONS);
      return with(copy -> copy.partitions = partitions);
    }

    /**
     * Limits the rate of all partitions together. Each gets an equal part.
     *
     * <p>A batch runner reads only as many partitions at once as it has slots. With more partitions
     * than that, the rate is lower.
     */
    public Read withMaxRowsPerSecond(long rows) {
      checkArgument(rows > 0, "maxRowsPerSecond must be positive, but is %s", rows);
      return with(copy -> copy.rowsPerSecond = rows);
    }

    /**
     * Sets about how many bytes of values a row has, up to 16 MiB. The text columns outside the key
     * share what the others leave, so a schema without one ignores this.
     *
     * <p>The default is 1024. Each of the other columns counts as 8 bytes.
     */
    public Read withRowSize(int bytes) {
      checkArgument(
          bytes > 0 && bytes <= RowLimits.MAX_VALUE_BYTES,
          "rowSize must be from 1 byte to 16 MiB, but is %s",
          bytes);
      return with(copy -> copy.rowSize = bytes);
    }

    /**
     * Draws keys evenly from this many distinct ones. By default a key hardly ever comes twice.
     *
     * <p>A key's number goes into the first key column, and only what does not fit there goes into
     * the next. The numbers count up from zero, so keys are even over the tablets only if the table
     * has a hash column. Otherwise a small range falls into one tablet, and the whole range covers
     * half of a 64-bit column.
     */
    public Read withKeyRange(long keys) {
      checkArgument(keys > 0, "keyRange must be positive, but is %s", keys);
      return with(copy -> copy.keyRange = keys);
    }

    @Override
    public PCollection<Row> expand(PBegin begin) {
      Numbering all = new Numbering(0, 1, rowCount, rowsPerSecond);
      PCollection<Long> numbers =
          unbounded || rowCount == Long.MAX_VALUE
              ? begin.apply(
                  "Numbers",
                  org.apache.beam.sdk.io.Read.from(new UnboundedNumbers(all, partitions)))
              : begin.apply(
                  "Numbers",
                  org.apache.beam.sdk.io.Read.from(new BoundedNumbers(all, partitions, rowSize)));
      RandomRows rows = rows();
      return numbers
          .apply("Rows", MapElements.into(TypeDescriptors.rows()).via(rows::row))
          .setRowSchema(rows.schema());
    }

    @Override
    public void populateDisplayData(DisplayData.Builder builder) {
      builder
          .add(DisplayData.item("seed", seed))
          .add(DisplayData.item("rowSize", rowSize))
          .add(DisplayData.item("partitions", partitions))
          .addIfNotDefault(DisplayData.item("keyRange", keyRange), Long.MAX_VALUE)
          .addIfNotDefault(DisplayData.item("rowCount", rowCount), Long.MAX_VALUE)
          .addIfNotDefault(DisplayData.item("maxRowsPerSecond", rowsPerSecond), Long.MAX_VALUE);
    }

    /** Returns the row with a number, counted from 0, so that a test can tell what to expect. */
    public LongFunction<Row> rowByNumber() {
      return rows()::row;
    }

    private RandomRows rows() {
      return new RandomRows(schema, seed, rowSize, keyRange);
    }
  }
}
