package io.github.ytbeam.client.http;

import static com.google.common.base.Preconditions.checkState;

import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.client.ProxyAddress;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A tablet transaction, with every call sent over one connection to the data proxy that holds it in
 * memory.
 */
final class HttpTransaction implements TabletTransaction {
  private static final Logger LOG = LoggerFactory.getLogger(HttpTransaction.class);

  private final CallSender sender;
  private final Affinity connection = Affinity.ofNewSeries();
  private final ProxyAddress proxy;
  private final String startedBy;
  private final String id;
  private State state = State.OPEN;

  private enum State {
    OPEN,
    /** The proxy refused a call, and still holds the rows of the earlier ones. */
    REFUSED,
    /** Nothing more is sent. If the proxy still has the transaction, its lease runs out. */
    ENDED
  }

  HttpTransaction(CallSender sender, Atomicity atomicity) throws YtException, InterruptedException {
    Reply started = sender.send(Call.startTransaction().withAtomicity(atomicity), connection);
    this.sender = sender;
    this.proxy = started.source();
    this.startedBy = started.answeredBy();
    this.id = started.node(reply -> reply.get("transaction_id").asString());
  }

  @Override
  public List<Optional<Yson>> lookupRows(String path, List<Yson> keys)
      throws YtException, InterruptedException {
    return lookUp(Call.lookup(path, keys), keys.size());
  }

  @Override
  public List<Optional<Yson>> lookupRows(String path, List<Yson> keys, List<String> columns)
      throws YtException, InterruptedException {
    return lookUp(Call.lookup(path, keys).onlyColumns(columns), keys.size());
  }

  private List<Optional<Yson>> lookUp(Call call, int keyCount)
      throws YtException, InterruptedException {
    List<Optional<Yson>> rows = send(call).rowsOfKeys(keyCount);
    state = State.OPEN;
    return rows;
  }

  @Override
  public void modify(Modification modification) throws YtException, InterruptedException {
    send(Call.modify(modification)).checkAcknowledged();
    state = State.OPEN;
  }

  @Override
  public void advanceConsumer(String consumer, String queue, int tablet, long expected, long offset)
      throws YtException, InterruptedException {
    send(Call.advanceConsumer(consumer, queue, tablet, expected, offset)).checkAcknowledged();
    state = State.OPEN;
  }

  @Override
  public void commit() throws YtException, InterruptedException {
    send(Call.of(Command.COMMIT_TRANSACTION)).node(Yson::asMap);
  }

  void ping() throws YtException, InterruptedException {
    send(Call.of(Command.PING_TRANSACTION)).checkAcknowledged();
    state = State.OPEN;
  }

  @Override
  public void close() {
    if (state == State.ENDED) {
      return;
    }
    state = State.ENDED;
    try {
      sender.sendTo(
          proxy, Call.of(Command.ABORT_TRANSACTION).inTransaction(id), connection.forLastCall());
    } catch (YtException e) {
      // It holds no lock, and the proxy drops it when its lease runs out.
      LOG.debug("Cannot abort transaction {}: {}", id, e.getMessage());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Ends the transaction until the caller has read a good reply, so no part of it can commit. */
  private Reply send(Call call) throws YtException, InterruptedException {
    checkState(state == State.OPEN, "Transaction %s has failed or ended", id);
    state = State.ENDED;
    try {
      return sender.sendTo(
          proxy,
          call.inTransaction(id),
          call.command() == Command.COMMIT_TRANSACTION ? connection.forLastCall() : connection);
    } catch (YtException e) {
      Yson answeredBy = e.error().attributes().get(CallSender.ANSWERED_BY);
      if (answeredBy == null) {
        // An abort would only wait for the same silent proxy.
        throw e;
      }
      if (call.command() != Command.COMMIT_TRANSACTION) {
        state = State.REFUSED;
      }
      throw e.error().contains(ErrorCode.NO_SUCH_TRANSACTION)
              && !answeredBy.asString().equals(startedBy)
          ? blameBalancer(e.error(), answeredBy.asString())
          : e;
    }
  }

  private YtException blameBalancer(YtError error, String answeredBy) {
    String explanation =
        String.format(
            "%s is a balancer that spreads the calls of one transaction over several proxies (%s"
                + " and %s). Let the workers reach the data proxies with discovery on, use"
                + " the address of one data proxy, or balance by connection and not by request",
            proxy, startedBy, answeredBy);
    return new YtException(
        YtError.of(ErrorCode.GENERIC, explanation, error).withAttribute(SCATTERED, Yson.of(true)));
  }
}
