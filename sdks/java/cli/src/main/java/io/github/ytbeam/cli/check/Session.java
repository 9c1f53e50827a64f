package io.github.ytbeam.cli.check;

import io.github.ytbeam.Clusters;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.YtTransform;
import io.github.ytbeam.YtTransport;
import io.github.ytbeam.cli.connection.ConnectionSettings;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.Cluster;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.launch.Remedies;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.retry.RetriesExhaustedException;
import io.github.ytbeam.retry.RetryListener;
import io.github.ytbeam.retry.RetryLoop;
import io.github.ytbeam.retry.RetryPolicy;
import java.io.IOException;
import java.util.Optional;
import org.joda.time.Duration;

/** A client for some settings, with the short waits that suit a check. */
final class Session implements AutoCloseable {
  private static final Duration FIRST_DELAY = Duration.millis(200);
  private static final Duration PATIENCE = Duration.standardSeconds(20);
  private static final Duration CONNECT_TIMEOUT = Duration.standardSeconds(3);
  private static final RetryPolicy RETRIES = new RetryPolicy(FIRST_DELAY, PATIENCE, Duration.ZERO);
  private static final Remedies.Purpose PURPOSE =
      new Remedies.Purpose(
          "check the path", "the missing", "The cluster refused", /* canSkipValidation= */ false);

  interface Question<T> {
    T ask(YtClient client) throws IOException, InterruptedException;
  }

  interface Errand {
    void run(YtClient client) throws IOException, InterruptedException;
  }

  private final YtConnection connection;
  private final Cluster cluster;
  private final Lease<YtClient> client;

  Session(ConnectionSettings settings) {
    connection = settings.connection().withConnectTimeout(CONNECT_TIMEOUT);
    cluster = new Clusters(connection).resolve(null);
    client = cluster.client();
  }

  /** Returns why one attempt with some settings fails, if it does. */
  static Optional<YtError> failureOf(ConnectionSettings settings, Question<?> question)
      throws IOException, InterruptedException {
    try (Session session = new Session(settings)) {
      question.ask(session.client.get());
      return Optional.empty();
    } catch (YtException e) {
      return Optional.of(e.error());
    }
  }

  /** Gives a transform this connection, and makes it give up as soon as a check does. */
  <T extends YtTransform<?, ?, T>> T set(T transform) {
    return transform
        .withConnection(connection)
        .withBackoffDuration(FIRST_DELAY)
        .withMaxRetryDuration(PATIENCE);
  }

  <T extends YtTransform<?, ?, T>> T set(T transform, YtTransport transport) {
    // Discovery may be off for the sake of HTTP, but RPC has no other way to find its proxies.
    YtConnection chosen =
        transport == YtTransport.RPC ? connection.withProxyDiscovery(true) : connection;
    return set(transform).withConnection(chosen.withTransport(transport));
  }

  /** Asks with retries, and fails with a remedy. */
  <T> T ask(Question<T> question) throws IOException, InterruptedException {
    try {
      return new RetryLoop(RETRIES, RetryListener.SILENT)
          .run("ask the cluster", () -> question.ask(client.get()));
    } catch (RetriesExhaustedException e) {
      throw new IOException(explain(e.latest()));
    }
  }

  void perform(Errand errand) throws IOException, InterruptedException {
    ask(
        yt -> {
          errand.run(yt);
          return true;
        });
  }

  String explain(YtError error) {
    return Remedies.explain(error, cluster, PURPOSE);
  }

  @Override
  public void close() {
    client.close();
  }
}
