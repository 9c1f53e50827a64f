package io.github.ytbeam.client.rpc;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ticker;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.github.ytbeam.messages.GetTableMountInfoRequest;
import io.github.ytbeam.protocol.error.YtException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;

/** The tables' schemas as the proxies gave them lately. Of many threads that need one, one asks. */
final class Layouts {
  // An overwrite must null a column that was just added. The proxy answers from a cache of its own.
  private static final Duration LIFE = Duration.ofSeconds(1);

  private final CallSender sender;
  private final Duration timeout;
  private final Cache<String, RowLayout> recent;
  private final Map<String, CompletableFuture<RowLayout>> asking = new ConcurrentHashMap<>();

  Layouts(CallSender sender, Duration timeout, Ticker ticker) {
    this.sender = sender;
    this.timeout = timeout;
    this.recent = CacheBuilder.newBuilder().ticker(ticker).expireAfterWrite(LIFE).build();
  }

  Optional<RowLayout> recent(String path) {
    return Optional.ofNullable(recent.getIfPresent(path));
  }

  RowLayout fetch(String path) throws YtException, InterruptedException {
    while (true) {
      CompletableFuture<RowLayout> ours = new CompletableFuture<>();
      CompletableFuture<RowLayout> theirs = asking.putIfAbsent(path, ours);
      if (theirs == null) {
        return ask(path, ours);
      }
      try {
        return theirs.get();
      } catch (ExecutionException e) {
        throw new YtException(((YtException) requireNonNull(e.getCause())).error());
      } catch (CancellationException e) {
        // The thread that asked was interrupted, which is no failure of this one's.
      }
    }
  }

  private RowLayout ask(String path, CompletableFuture<RowLayout> answer)
      throws YtException, InterruptedException {
    try {
      Call call = Call.of("GetTableMountInfo", GetTableMountInfoRequest.newBuilder().setPath(path));
      RowLayout layout = new RowLayout(sender.sendRepeatable(call, timeout).as(Replies::schemaOf));
      recent.put(path, layout);
      answer.complete(layout);
      return layout;
    } catch (YtException e) {
      answer.completeExceptionally(e);
      throw e;
    } finally {
      asking.remove(path);
      answer.cancel(/* mayInterruptIfRunning= */ false);
    }
  }
}
