package io.github.ytbeam.emulator.driver;

import com.google.common.collect.Comparators;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.store.Cluster;
import io.github.ytbeam.emulator.store.SystemTree;
import io.github.ytbeam.emulator.store.Timeline;
import io.github.ytbeam.emulator.store.User;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.yson.Yson;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The way from all proxies to the master. It counts requests, and with that quirk it limits their
 * rate and has a cache. Thread-safe.
 */
public final class Master {
  private static final long DEFAULT_CACHE_MILLIS = 15_000;
  private static final Duration TURN =
      Duration.ofSeconds(1).dividedBy(SystemTree.REQUESTS_PER_SECOND);
  private static final Duration BURST = Duration.ofSeconds(1);

  private record Question(Command command, List<Optional<Yson>> about) {}

  private record Answer(Supplier<Reply> outcome, boolean failed, Duration givenAt) {}

  private final Timeline timeline;
  private final boolean isLimited;
  private final AtomicLong requests = new AtomicLong();
  private final Map<Question, Answer> cache = new ConcurrentHashMap<>();
  private final Throttle reads = new Throttle();
  private final Throttle writes = new Throttle();
  private final Semaphore queue = new Semaphore(SystemTree.REQUEST_QUEUE_SIZE);

  public Master(Cluster cluster) {
    this.timeline = cluster.timeline();
    this.isLimited = cluster.quirks().masterLimit();
  }

  public long requests() {
    return requests.get();
  }

  /** Runs a command once the master has had time for it, or answers it from the cache. */
  Reply serve(Request request, Supplier<Reply> command) {
    Parameters parameters = request.parameters();
    if (!isLimited
        || !request.command().isCacheable()
        || !parameters.text("read_from", "follower").equals("cache")) {
      return pass(request, command);
    }
    Question question =
        new Question(
            request.command(),
            Stream.of("path", "attributes", "transaction_id")
                .map(name -> parameters.find(name, value -> value))
                .toList());
    return cache
        .compute(
            question,
            (any, known) ->
                known != null && isFresh(known, parameters) ? known : ask(request, command))
        .outcome()
        .get();
  }

  private boolean isFresh(Answer answer, Parameters parameters) {
    String life =
        answer.failed() ? "expire_after_failed_update_time" : "expire_after_successful_update_time";
    return timeline.now().minus(answer.givenAt()).toMillis()
        < parameters.number(life, DEFAULT_CACHE_MILLIS);
  }

  private Answer ask(Request request, Supplier<Reply> command) {
    try {
      Reply reply = pass(request, command);
      return new Answer(() -> reply, /* failed= */ false, timeline.now());
    } catch (Refusal e) {
      return new Answer(
          () -> {
            throw e;
          },
          /* failed= */ true,
          timeline.now());
    }
  }

  private Reply pass(Request request, Supplier<Reply> command) {
    int cost = costOf(request);
    requests.addAndGet(cost);
    if (isLimited && cost > 0) {
      await(request.command().isMutating() ? writes : reads, cost, request.parameters().user());
    }
    return command.get();
  }

  private void await(Throttle throttle, int cost, User user) {
    if (!queue.tryAcquire()) {
      throw Refusal.of(
          ErrorCode.REQUEST_QUEUE_SIZE_LIMIT_EXCEEDED,
          "User \"%s\" has exceeded its request queue size limit",
          user.name());
    }
    try {
      TimeUnit.NANOSECONDS.sleep(throttle.reserve(cost, timeline.now()).toNanos());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Refusal.of(ErrorCode.UNAVAILABLE, "The proxy is stopping");
    } finally {
      queue.release();
    }
  }

  /** Returns how many requests a proxy makes of the master. Rows of dynamic tables need none. */
  private static int costOf(Request request) {
    Parameters parameters = request.parameters();
    return switch (request.command()) {
      case READ_TABLE, WRITE_TABLE, CONCATENATE -> 3;
      case GET,
          LIST,
          EXISTS,
          CREATE,
          SET,
          REMOVE,
          COPY,
          MOVE,
          LOCK,
          CHECK_PERMISSION,
          MOUNT_TABLE,
          UNMOUNT_TABLE,
          FREEZE_TABLE,
          UNFREEZE_TABLE,
          RESHARD_TABLE,
          ALTER_TABLE ->
          1;
      case START_TRANSACTION -> parameters.text("type", "master").equals("master") ? 1 : 0;
      case COMMIT_TRANSACTION, ABORT_TRANSACTION -> parameters.isInMasterTransaction() ? 1 : 0;
      default -> 0;
    };
  }

  /** Spaces requests evenly, but lets a second's worth pass at once after a pause. */
  private static final class Throttle {
    private Duration busyUntil = BURST.negated();

    /** Returns how long a request must wait. */
    private synchronized Duration reserve(int cost, Duration now) {
      busyUntil = Comparators.max(busyUntil, now.minus(BURST)).plus(TURN.multipliedBy(cost));
      return busyUntil.minus(now);
    }
  }
}
