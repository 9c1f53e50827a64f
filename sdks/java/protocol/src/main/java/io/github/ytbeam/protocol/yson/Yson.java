package io.github.ytbeam.protocol.yson;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An immutable YSON node.
 *
 * <p>The {@code as…} methods look through attributes, and throw {@link YsonException} on a node of
 * another kind. Lists, maps and arrays are not copied: whoever builds a node gives them up.
 */
public sealed interface Yson {

  static Yson of(long value) {
    return new Int64(value);
  }

  static Yson of(double value) {
    return new Float64(value);
  }

  static Yson of(boolean value) {
    return new Bool(value);
  }

  static Yson of(String text) {
    return new Bytes(text.getBytes(UTF_8));
  }

  static Yson of(byte[] bytes) {
    return new Bytes(bytes);
  }

  static Yson of(List<Yson> items) {
    return new ListNode(items);
  }

  static Yson of(Map<String, Yson> entries) {
    return new MapNode(entries);
  }

  static Yson unsigned(long bits) {
    return new Uint64(bits);
  }

  /** Returns the entity, {@code #}, which stands for null. */
  static Yson entity() {
    return Entity.INSTANCE;
  }

  /** Returns the name that YTsaurus gives to this kind of node. */
  String kind();

  default boolean isEntity() {
    return withoutAttributes() == Entity.INSTANCE;
  }

  default Map<String, Yson> attributes() {
    return Map.of();
  }

  default Yson withoutAttributes() {
    return this;
  }

  default Yson withAttributes(Map<String, Yson> attributes) {
    return attributes.isEmpty()
        ? withoutAttributes()
        : new Attributed(attributes, withoutAttributes());
  }

  /** Returns an int64, or the 64 bits of a uint64. */
  default long asLong() {
    return withoutAttributes() instanceof Uint64 unsigned
        ? unsigned.bits()
        : as(Int64.class, "an integer").value();
  }

  default boolean asBoolean() {
    return as(Bool.class, "a boolean").value();
  }

  default byte[] asBytes() {
    return as(Bytes.class, "a string").value;
  }

  default String asString() {
    return new String(asBytes(), UTF_8);
  }

  default List<Yson> asList() {
    return as(ListNode.class, "a list").items();
  }

  default Map<String, Yson> asMap() {
    return as(MapNode.class, "a map").entries();
  }

  /** Returns an entry that this map must have. */
  default Yson get(String key) {
    Yson value = asMap().get(key);
    if (value == null) {
      throw new YsonException("Expected a map with the key \"" + key + "\"");
    }
    return value;
  }

  default Yson getOrDefault(String key, Yson absent) {
    return asMap().getOrDefault(key, absent);
  }

  /** Returns a copy of this map with one entry added or replaced. */
  default Yson with(String key, Yson value) {
    Map<String, Yson> entries = new LinkedHashMap<>(asMap());
    entries.put(key, value);
    return of(entries);
  }

  private <T extends Yson> T as(Class<T> type, String expected) {
    Yson value = withoutAttributes();
    if (!type.isInstance(value)) {
      throw new YsonException("Expected " + expected + " but found " + value.kind());
    }
    return type.cast(value);
  }

  /** A signed integer. */
  record Int64(long value) implements Yson {
    @Override
    public String kind() {
      return "int64";
    }
  }

  /** An unsigned integer. */
  record Uint64(long bits) implements Yson {
    @Override
    public String kind() {
      return "uint64";
    }
  }

  /** A double. */
  record Float64(double value) implements Yson {
    @Override
    public String kind() {
      return "double";
    }
  }

  /** A boolean. */
  record Bool(boolean value) implements Yson {
    @Override
    public String kind() {
      return "boolean";
    }
  }

  /** A string, which in YSON is any bytes. */
  final class Bytes implements Yson {
    private final byte[] value;

    private Bytes(byte[] value) {
      this.value = value;
    }

    @Override
    public String kind() {
      return "string";
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Bytes that && Arrays.equals(value, that.value);
    }

    @Override
    public int hashCode() {
      return Arrays.hashCode(value);
    }

    @Override
    public String toString() {
      return YsonText.write(this);
    }
  }

  /** The entity. */
  enum Entity implements Yson {
    INSTANCE;

    @Override
    public String kind() {
      return "entity";
    }

    @Override
    public String toString() {
      return "#";
    }
  }

  /** A list. */
  record ListNode(List<Yson> items) implements Yson {
    public ListNode {
      items = Collections.unmodifiableList(items);
    }

    @Override
    public String kind() {
      return "list";
    }
  }

  /** A map. Its keys must be UTF-8, although YSON allows any bytes. */
  record MapNode(Map<String, Yson> entries) implements Yson {
    public MapNode {
      entries =
          entries instanceof MapShape.Entries ? entries : Collections.unmodifiableMap(entries);
    }

    @Override
    public String kind() {
      return "map";
    }
  }

  /** A node with attributes. */
  record Attributed(Map<String, Yson> attributes, Yson value) implements Yson {
    public Attributed {
      attributes = Collections.unmodifiableMap(attributes);
    }

    @Override
    public String kind() {
      return value.kind();
    }

    @Override
    public Yson withoutAttributes() {
      return value;
    }
  }
}
