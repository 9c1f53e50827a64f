package io.github.ytbeam.emulator.driver;

import static io.github.ytbeam.emulator.error.Refusal.check;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.util.function.Supplier;

/** Remembers the replies to recent mutations, so that a retry does not apply one again. */
public final class ResponseKeeper {
  private static final int CAPACITY = 10_000;

  private final Cache<String, Reply> replies =
      CacheBuilder.newBuilder().maximumSize(CAPACITY).build();

  boolean knows(String mutationId) {
    return replies.getIfPresent(mutationId) != null;
  }

  synchronized Reply once(String mutationId, boolean retry, Supplier<Reply> mutation) {
    Reply reply = replies.getIfPresent(mutationId);
    if (reply == null) {
      reply = mutation.get();
      replies.put(mutationId, reply);
    } else {
      check(retry, "Duplicate request is not marked as \"retry\"");
    }
    return reply;
  }
}
