package io.github.ytbeam.protocol.rpc;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import io.github.ytbeam.messages.ObjectId;
import java.util.concurrent.ThreadLocalRandom;

/** The id of an object, a call or a packet: four 32-bit words, the lowest first. */
public record Guid(long first, long second) {
  public static final Guid NONE = new Guid(0, 0);

  public static Guid random() {
    return new Guid(ThreadLocalRandom.current().nextLong(), ThreadLocalRandom.current().nextLong());
  }

  public static Guid of(ObjectId id) {
    return new Guid(id.getFirst(), id.getSecond());
  }

  /** Reads what {@link #toString} writes. */
  public static Guid parse(String text) {
    long[] words =
        Splitter.on('-')
            .splitToStream(text)
            .mapToLong(word -> Integer.toUnsignedLong(Integer.parseUnsignedInt(word, 16)))
            .toArray();
    checkArgument(words.length == 4, "Invalid id %s", text);
    return new Guid(words[2] << 32 | words[3], words[0] << 32 | words[1]);
  }

  public ObjectId toMessage() {
    return ObjectId.newBuilder().setFirst(first).setSecond(second).build();
  }

  @Override
  public String toString() {
    return String.format("%x-%x-%x-%x", second >>> 32, (int) second, first >>> 32, (int) first);
  }
}
