package io.github.ytbeam.emulator.rpc;

import com.google.common.util.concurrent.Futures;
import io.github.ytbeam.messages.CancellationHeader;
import io.github.ytbeam.messages.ObjectId;
import io.github.ytbeam.messages.RequestHeader;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.rpc.Guid;
import io.github.ytbeam.protocol.rpc.Packet;
import io.github.ytbeam.protocol.rpc.Tag;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** The calls of one client. They run side by side, and each is answered as soon as it ends. */
final class Connection {
  private final Bus bus;
  private final ApiService service;
  private final Workers workers;
  private final Map<Guid, Future<?>> cancelable = new ConcurrentHashMap<>();

  Connection(Bus bus, ApiService service, Workers workers) {
    this.bus = bus;
    this.service = service;
    this.workers = workers;
  }

  /** Reads until the connection ends. Calls in progress go on after that, so a commit may land. */
  void serve() throws IOException {
    while (true) {
      Packet packet = bus.nextPacket();
      if (Tag.REQUEST.marks(packet)) {
        start(new Exchange(Tag.REQUEST.headerOf(packet, RequestHeader.parser()), packet.parts()));
      } else if (Tag.CANCELLATION.marks(packet)) {
        cancel(Tag.CANCELLATION.headerOf(packet, CancellationHeader.parser()).getRequestId());
      }
    }
  }

  private void start(Exchange exchange) {
    if (!ApiService.isCancelable(exchange.header())) {
      workers.run(() -> deliver(service.answer(exchange)));
      return;
    }
    Guid id = Guid.of(exchange.header().getRequestId());
    FutureTask<Optional<Packet>> call = new FutureTask<>(() -> service.answer(exchange));
    cancelable.put(id, call);
    workers.run(
        () -> {
          call.run();
          cancelable.remove(id);
          deliver(
              call.isCancelled()
                  ? Optional.of(
                      exchange.failure(YtError.of(ErrorCode.CANCELED, "Request canceled")))
                  : Futures.getUnchecked(call));
        });
  }

  private void cancel(ObjectId request) {
    Future<?> call = cancelable.get(Guid.of(request));
    if (call != null) {
      call.cancel(true);
    }
  }

  private void deliver(Optional<Packet> reply) {
    try {
      bus.send(reply.orElseThrow(() -> new IOException("Closed by an injected fault")));
    } catch (IOException ended) {
      bus.disconnect();
    }
  }
}
