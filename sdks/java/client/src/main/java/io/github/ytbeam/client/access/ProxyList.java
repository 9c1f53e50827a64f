package io.github.ytbeam.client.access;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ticker;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Maps;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import io.github.ytbeam.client.ProxyAddress;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.error.YtException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The proxies that a cluster lists, and which of them have failed lately. */
public final class ProxyList<A> {
  /** Over how many proxies a client spreads its calls. */
  public static final int SPREAD = 5;

  private static final Logger LOG = LoggerFactory.getLogger(ProxyList.class);
  private static final Duration REFRESH_PERIOD = Duration.ofMinutes(1);
  private static final Duration REFRESH_PERIOD_AFTER_FAILURE = Duration.ofSeconds(2);
  private static final Duration AVOID_FOR = Duration.ofMinutes(2);

  /** Asks the cluster for the list. */
  @FunctionalInterface
  public interface Source<A> {
    List<A> fetch() throws YtException, InterruptedException;
  }

  private record Failure(boolean unreachable, long time) {
    static final Failure NONE = new Failure(false, Long.MIN_VALUE);
    static final Comparator<Failure> MILDEST_FIRST =
        Comparator.comparing(Failure::unreachable).thenComparing(Failure::time);
  }

  private final ProxyAddress cluster;
  private final Source<A> source;
  private final Ticker ticker;
  private final Cache<A, Failure> failures;
  private final ReentrantLock refreshing = new ReentrantLock();
  private volatile List<A> listed = List.of();
  private volatile long refreshedAt;
  private volatile long nextRefresh;
  private volatile @Nullable YtError refreshError;

  public ProxyList(ProxyAddress cluster, Source<A> source, Ticker ticker) {
    this.cluster = cluster;
    this.source = source;
    this.ticker = ticker;
    this.failures = CacheBuilder.newBuilder().ticker(ticker).expireAfterWrite(AVOID_FOR).build();
    this.nextRefresh = ticker.read();
  }

  /**
   * Returns an order for a list that has none of merit. Each client keeps to its first few proxies,
   * so each must have an order of its own.
   */
  public static <A> Comparator<A> randomPreference() {
    HashFunction hash = Hashing.murmur3_32_fixed(ThreadLocalRandom.current().nextInt());
    return Comparator.comparingInt(proxy -> hash.hashUnencodedChars(proxy.toString()).asInt());
  }

  /** Returns the last list that was read, without asking. */
  public List<A> known() {
    return listed;
  }

  /** Returns the list, refreshed first if that is due. */
  public List<A> current() throws InterruptedException {
    // While one thread asks, the others go on with the old list if there is one.
    if (ticker.read() >= nextRefresh && (!refreshing.isLocked() || listed.isEmpty())) {
      refreshing.lockInterruptibly();
      try {
        if (ticker.read() >= nextRefresh) {
          refresh();
        }
      } finally {
        refreshing.unlock();
      }
    }
    return listed;
  }

  /** Asks now. If that fails, the old list stands. */
  public void refresh() throws InterruptedException {
    Duration period = REFRESH_PERIOD;
    try {
      listed = source.fetch();
      refreshError = null;
    } catch (YtException e) {
      if (refreshError == null) {
        LOG.warn("Cannot list the proxies of {}: {}", cluster, e.getMessage());
      }
      refreshError = e.error();
      period = listed.isEmpty() ? REFRESH_PERIOD_AFTER_FAILURE : REFRESH_PERIOD;
    }
    refreshedAt = ticker.read();
    nextRefresh = refreshedAt + period.toNanos();
  }

  public void refreshSoon() {
    nextRefresh = Math.min(nextRefresh, refreshedAt + REFRESH_PERIOD_AFTER_FAILURE.toNanos());
  }

  /** Returns why the latest refresh failed, if it did. */
  public Optional<YtError> refreshError() {
    return Optional.ofNullable(refreshError);
  }

  /** Takes whether the proxy did not even take a connection, which is the graver failure. */
  public void reportFailure(A proxy, boolean unreachable) {
    failures.put(proxy, new Failure(unreachable, ticker.read()));
    refreshSoon();
  }

  public boolean isUnreachable(A proxy) {
    return failureOf(proxy).unreachable();
  }

  /**
   * Keeps the order of the sound proxies, and puts the others behind them, the latest to fail last.
   */
  public List<A> failedLast(List<A> proxies) {
    Map<A, Failure> snapshot = Maps.toMap(proxies, this::failureOf);
    return snapshot.entrySet().stream()
        .sorted(Map.Entry.comparingByValue(Failure.MILDEST_FIRST))
        .map(Map.Entry::getKey)
        .toList();
  }

  /** Returns the first few sound proxies in a random order, made up with failed ones if need be. */
  public List<A> bestFew(List<A> proxies) {
    List<A> all = failedLast(proxies);
    List<A> best = new ArrayList<>(all.subList(0, Math.min(SPREAD, all.size())));
    Collections.shuffle(best);
    return failedLast(best);
  }

  private Failure failureOf(A proxy) {
    return requireNonNullElse(failures.getIfPresent(proxy), Failure.NONE);
  }
}
