package io.github.ytbeam.client.rpc;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.TimeUnit.MICROSECONDS;

import com.google.common.collect.Comparators;
import com.google.common.net.HostAndPort;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.ClientConfig;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.messages.AbortTransactionRequest;
import io.github.ytbeam.messages.AdvanceQueueConsumerRequest;
import io.github.ytbeam.messages.CommitTransactionRequest;
import io.github.ytbeam.messages.LookupRowsRequest;
import io.github.ytbeam.messages.ModifyRowsRequest;
import io.github.ytbeam.messages.StartTransactionRequest;
import io.github.ytbeam.messages.StartTransactionResponse;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.rpc.Guid;
import io.github.ytbeam.protocol.yson.Yson;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A tablet transaction, with every call sent to the RPC proxy that holds it in memory. */
final class RpcTransaction implements TabletTransaction {
  private static final Logger LOG = LoggerFactory.getLogger(RpcTransaction.class);
  private static final Duration MIN_LEASE = Duration.ofMinutes(1);

  private final CallSender sender;
  private final RowCalls rows;
  private final ClientConfig config;
  private final HostAndPort proxy;
  private final StartTransactionResponse started;
  private long nextSequenceNumber;
  // False during each step too, so that nothing can commit after a step that failed.
  private boolean usable = true;
  private boolean needsAbort = true;

  RpcTransaction(CallSender sender, RowCalls rows, ClientConfig config, Atomicity atomicity)
      throws YtException, InterruptedException {
    StartTransactionRequest.Builder request =
        StartTransactionRequest.newBuilder()
            .setType(StartTransactionRequest.Type.TABLET)
            .setSticky(true)
            // Each write renews this lease, so a transaction needs no pings.
            .setTimeout(MICROSECONDS.convert(Comparators.max(MIN_LEASE, config.requestTimeout())))
            .setAtomicity(
                atomicity == Atomicity.FULL
                    ? StartTransactionRequest.Atomicity.FULL
                    : StartTransactionRequest.Atomicity.NONE);
    Reply reply =
        sender.sendRepeatable(Call.of("StartTransaction", request), config.metadataTimeout());
    this.sender = sender;
    this.rows = rows;
    this.config = config;
    this.proxy = reply.source();
    this.started = reply.as(answer -> answer.body(StartTransactionResponse.parser()));
  }

  @Override
  public List<Optional<Yson>> lookupRows(String path, List<Yson> keys)
      throws YtException, InterruptedException {
    return lookupRows(path, keys, List.of());
  }

  @Override
  public List<Optional<Yson>> lookupRows(String path, List<Yson> keys, List<String> columns)
      throws YtException, InterruptedException {
    beginStep();
    LookupRowsRequest.Builder request =
        LookupRowsRequest.newBuilder()
            .addAllColumns(columns)
            .setTimestamp(started.getStartTimestamp());
    List<Optional<Yson>> found =
        RowCalls.found(send(List.of(rows.lookup(path, keys, request))).get(0), keys);
    usable = true;
    return found;
  }

  @Override
  public void modify(Modification modification) throws YtException, InterruptedException {
    modify(List.of(modification));
  }

  @Override
  public void advanceConsumer(String consumer, String queue, int tablet, long expected, long offset)
      throws YtException, InterruptedException {
    beginStep();
    AdvanceQueueConsumerRequest.Builder request =
        AdvanceQueueConsumerRequest.newBuilder()
            .setTransactionId(started.getId())
            .setConsumerPath(consumer)
            .setQueuePath(queue)
            .setPartitionIndex(tablet)
            .setOldOffset(expected)
            .setNewOffset(offset);
    send(List.of(Call.of("AdvanceQueueConsumer", request)));
    usable = true;
  }

  @Override
  public void commit(List<Modification> modifications) throws YtException, InterruptedException {
    // The proxy cannot tell that a last request is missing, so the commit waits for all the
    // answers.
    modify(modifications);
    commit();
  }

  @Override
  public void commit() throws YtException, InterruptedException {
    beginStep();
    needsAbort = false;
    send(
        List.of(
            Call.of(
                "CommitTransaction",
                CommitTransactionRequest.newBuilder().setTransactionId(started.getId()))));
  }

  @Override
  public void close() {
    usable = false;
    if (!needsAbort) {
      return;
    }
    needsAbort = false;
    Call abort =
        Call.of(
            "AbortTransaction",
            AbortTransactionRequest.newBuilder().setTransactionId(started.getId()));
    try {
      sender.sendTo(proxy, List.of(abort), config.metadataTimeout());
    } catch (YtException e) {
      // It holds no lock, and the proxy drops it when its lease runs out.
      LOG.debug("Cannot abort transaction {}: {}", Guid.of(started.getId()), e.getMessage());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void modify(List<Modification> modifications) throws YtException, InterruptedException {
    beginStep();
    List<Call> calls = new ArrayList<>();
    for (List<Modification> run : RowCalls.runsOf(modifications)) {
      ModifyRowsRequest place =
          ModifyRowsRequest.newBuilder()
              .setTransactionId(started.getId())
              .setSequenceNumber(nextSequenceNumber++)
              .setSequenceNumberSourceId(started.getSequenceNumberSourceId())
              .build();
      calls.add(rows.modify(run, place));
    }
    send(calls);
    usable = true;
  }

  private void beginStep() {
    checkState(usable, "Transaction %s has failed or ended", Guid.of(started.getId()));
    usable = false;
  }

  private List<Reply> send(List<Call> calls) throws YtException, InterruptedException {
    try {
      return sender.sendTo(proxy, calls, config.requestTimeout());
    } catch (YtException e) {
      // An abort would only wait for the same silent proxy.
      needsAbort &= !CallSender.blamesProxy(e.error());
      throw e;
    } catch (InterruptedException e) {
      needsAbort = false;
      throw e;
    }
  }
}
