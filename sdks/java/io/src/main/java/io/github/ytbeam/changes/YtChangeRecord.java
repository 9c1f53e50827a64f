package io.github.ytbeam.changes;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import java.io.Serializable;
import java.util.Map;
import org.apache.beam.sdk.schemas.AutoValueSchema;
import org.apache.beam.sdk.schemas.annotations.DefaultSchema;
import org.apache.beam.sdk.schemas.annotations.SchemaCreate;
import org.apache.beam.sdk.schemas.annotations.SchemaFieldNumber;
import org.jspecify.annotations.Nullable;

/**
 * One record of a topic that Debezium writes. A key, value or header that is null is kept as no
 * bytes. The arrays are not copied.
 */
@AutoValue
@DefaultSchema(AutoValueSchema.class)
public abstract class YtChangeRecord implements Serializable {
  private static final long serialVersionUID = 1L;
  static final String OLD_KEY_HEADER = "__debezium.oldkey";
  static final String NEW_KEY_HEADER = "__debezium.newkey";

  YtChangeRecord() {}

  /**
   * Makes a record without headers.
   *
   * @param offset its place in its partition. Without Kafka, number the records in the order in
   *     which Debezium gives them, in partition 0, and never begin again.
   */
  public static YtChangeRecord of(
      int partition, long offset, byte @Nullable [] key, byte @Nullable [] value) {
    checkArgument(
        partition >= 0 && offset >= 0,
        "A record's partition and offset must not be negative, but are %s and %s",
        partition,
        offset);
    return create(partition, offset, orEmpty(key), orEmpty(value), new byte[0], new byte[0]);
  }

  /** For Beam's schema. Use {@link #of}. */
  @SchemaCreate
  public static YtChangeRecord create(
      int partition, long offset, byte[] key, byte[] value, byte[] oldKey, byte[] newKey) {
    return new AutoValue_YtChangeRecord(partition, offset, key, value, oldKey, newKey);
  }

  /** Returns a copy with one more header. Only those that tell of a change of key are kept. */
  public final YtChangeRecord withHeader(String name, byte @Nullable [] value) {
    return create(
        getPartition(),
        getOffset(),
        getKey(),
        getValue(),
        name.equals(OLD_KEY_HEADER) ? orEmpty(value) : getOldKey(),
        name.equals(NEW_KEY_HEADER) ? orEmpty(value) : getNewKey());
  }

  @SchemaFieldNumber("0")
  public abstract int getPartition();

  @SchemaFieldNumber("1")
  public abstract long getOffset();

  @SchemaFieldNumber("2")
  @SuppressWarnings("mutable")
  public abstract byte[] getKey();

  @SchemaFieldNumber("3")
  @SuppressWarnings("mutable")
  public abstract byte[] getValue();

  /** Returns the header {@code __debezium.oldkey}. */
  @SchemaFieldNumber("4")
  @SuppressWarnings("mutable")
  public abstract byte[] getOldKey();

  /** Returns the header {@code __debezium.newkey}. */
  @SchemaFieldNumber("5")
  @SuppressWarnings("mutable")
  public abstract byte[] getNewKey();

  /** Returns the headers that are kept, by name. */
  public final Map<String, byte[]> headers() {
    return Maps.filterValues(
        ImmutableMap.of(OLD_KEY_HEADER, getOldKey(), NEW_KEY_HEADER, getNewKey()),
        value -> value.length > 0);
  }

  /** Leaves out the content, which may end up in a log. */
  @Override
  public final String toString() {
    return "offset " + getOffset() + " of partition " + getPartition();
  }

  private static byte[] orEmpty(byte @Nullable [] bytes) {
    return bytes == null ? new byte[0] : bytes;
  }
}
