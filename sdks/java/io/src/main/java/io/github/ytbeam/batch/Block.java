package io.github.ytbeam.batch;

import static java.util.Comparator.comparing;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.apache.beam.sdk.annotations.Internal;

/**
 * Rows of one shard, packed so that the shuffle handles one element for many.
 *
 * <p>Blocks rest in checkpoints and savepoints, so their content is a stored format. It has a
 * {@link BlockHeader}, and a body that is a run of binary YSON nodes:
 *
 * <ol>
 *   <li>the ids of the rows' windows, as a list;
 *   <li>for each row: its mode, its window's position, its size in a request and its number of
 *       cells, then each cell's column index and value.
 * </ol>
 *
 * <p>A block under a reserved key, in place of a shard's, also has an annex. The key says what that
 * holds.
 */
@Internal
public final class Block {
  // Blocks store a mode as its position in this list, so the order must not change.
  static final List<YtWriteMode> MODES =
      List.of(YtWriteMode.UPDATE, YtWriteMode.OVERWRITE, YtWriteMode.DELETE);

  private static final int OVERHEAD_BYTES = 128;

  private static final int UNPACKED_ROW_OVERHEAD = 150;

  public static final Block EMPTY = new BlockBuilder(TableRef.ONLY).build();

  private final TableRef table;
  private final int rows;
  private final long bytes;
  private final byte[] header;
  private final byte[] body;
  private final byte[] annex;

  Block(TableRef table, int rows, long bytes, byte[] header, byte[] body, byte[] annex) {
    this.table = table;
    this.rows = rows;
    this.bytes = bytes;
    this.header = header;
    this.body = body;
    this.annex = annex;
  }

  public TableRef table() {
    return table;
  }

  public int rows() {
    return rows;
  }

  /** Returns the rows' size in a request. */
  public long bytes() {
    return bytes;
  }

  /** Returns about how much the block takes in state or in a shuffle. */
  public long storedBytes() {
    return (long) table.stored().length() + header.length + body.length + annex.length;
  }

  public byte[] annex() {
    return annex;
  }

  public Block withAnnex(byte[] other) {
    return new Block(table, rows, bytes, header, body, other);
  }

  /** Returns the ids of the rows' windows, without reading the rows. */
  public List<String> windows() {
    return BlockReader.readWindows(new YsonParser(body));
  }

  byte[] header() {
    return header;
  }

  byte[] body() {
    return body;
  }

  public static long bytes(List<Block> blocks) {
    return blocks.stream().mapToLong(Block::bytes).sum();
  }

  /** Returns about how much heap the blocks take while they wait. */
  public static long heapBytes(List<Block> blocks) {
    return blocks.stream().mapToLong(block -> block.storedBytes() + OVERHEAD_BYTES).sum();
  }

  /** Returns about how much heap the blocks take while they are being committed. */
  public static long unpackedBytes(List<Block> blocks) {
    return blocks.stream()
        .mapToLong(block -> block.bytes + (long) block.rows * UNPACKED_ROW_OVERHEAD)
        .sum();
  }

  /** Returns the blocks' changes, grouped by table. Each table's changes keep their order. */
  public static List<Change> unpack(List<Block> blocks) {
    List<Change> changes = new ArrayList<>(blocks.stream().mapToInt(Block::rows).sum());
    BlockReader reader = new BlockReader();
    blocks.stream()
        .sorted(comparing(block -> block.table().stored()))
        .forEach(block -> reader.read(block, changes));
    return changes;
  }

  public List<Change> unpack() {
    return unpack(List.of(this));
  }

  /** Returns a block for each shard that has some of these rows. */
  public Map<Integer, Block> split(ToIntFunction<Change> shardOf) {
    List<Change> changes = unpack();
    int[] shards = changes.stream().mapToInt(shardOf).toArray();
    if (rows > 0 && Ints.min(shards) == Ints.max(shards)) {
      return Map.of(shards[0], this);
    }
    Map<Integer, BlockBuilder> parts = new HashMap<>();
    for (int i = 0; i < rows; i++) {
      parts
          .computeIfAbsent(shards[i], any -> new BlockBuilder(table))
          .add(changes.get(i), changes.get(i).window());
    }
    return ImmutableMap.copyOf(Maps.transformValues(parts, BlockBuilder::build));
  }
}
