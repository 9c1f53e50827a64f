package io.github.ytbeam.it.postgres;

import java.io.Serializable;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Lets a test share an object with the serialized functions of a runner in the same JVM. */
final class Local<T> implements Serializable {
  private static final Map<UUID, Object> VALUES = new ConcurrentHashMap<>();

  private final UUID id = UUID.randomUUID();

  Local(T value) {
    VALUES.put(id, value);
  }

  @SuppressWarnings("unchecked")
  T get() {
    return (T) VALUES.get(id);
  }
}
