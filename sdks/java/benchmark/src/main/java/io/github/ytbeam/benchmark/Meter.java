package io.github.ytbeam.benchmark;

import com.sun.management.GarbageCollectionNotificationInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** Measures a run, from the moment that its work begins. One run at a time in a JVM. */
final class Meter {
  /**
   * What a run took.
   *
   * @param cpu of the contender's process
   * @param jit the time that the JIT compiler took, whose work is part of {@code cpu}
   * @param peakHeapBytes the most that a garbage collection left, or 0 if that was not measured
   */
  record Reading(
      Duration time, Duration cpu, Duration jit, Duration serverCpu, long peakHeapBytes) {}

  private static final AtomicLong PEAK_HEAP = watchHeap();

  private final Server server;
  private final long startNanos = System.nanoTime();
  private final Duration cpuAtStart = ownCpu();
  private final Duration jitAtStart = jitTime();
  private final Duration serverCpuAtStart;

  Meter(Server server) {
    this.server = server;
    this.serverCpuAtStart = server.cpuTime();
    PEAK_HEAP.set(0);
  }

  Reading read() {
    return new Reading(
        Duration.ofNanos(System.nanoTime() - startNanos),
        ownCpu().minus(cpuAtStart),
        jitTime().minus(jitAtStart),
        server.cpuTime().minus(serverCpuAtStart),
        PEAK_HEAP.get());
  }

  /** Collects the garbage, and returns what is left. */
  static long liveHeapBytes() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  private static Duration ownCpu() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
  }

  // The compilers' own clock also counts their waits for a core, so this is an upper bound.
  private static Duration jitTime() {
    return Duration.ofMillis(ManagementFactory.getCompilationMXBean().getTotalCompilationTime());
  }

  private static AtomicLong watchHeap() {
    List<String> pools =
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP)
            .map(MemoryPoolMXBean::getName)
            .toList();
    AtomicLong peak = new AtomicLong();
    for (Object collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      ((NotificationEmitter) collector)
          .addNotificationListener(
              (notification, unused) -> {
                Map<String, MemoryUsage> usage =
                    GarbageCollectionNotificationInfo.from(
                            (CompositeData) notification.getUserData())
                        .getGcInfo()
                        .getMemoryUsageAfterGc();
                peak.accumulateAndGet(
                    pools.stream().map(usage::get).mapToLong(MemoryUsage::getUsed).sum(),
                    Math::max);
              },
              null,
              null);
    }
    return peak;
  }
}
