package io.github.ytbeam.it.driver;

import com.google.common.net.HostAndPort;
import io.github.ytbeam.messages.ObjectId;
import io.github.ytbeam.messages.RequestHeader;
import io.github.ytbeam.messages.ResponseHeader;
import io.github.ytbeam.messages.StartTransactionResponse;
import io.github.ytbeam.protocol.rpc.Packet;
import io.github.ytbeam.protocol.rpc.Tag;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Records the requests on their way to an RPC proxy. */
final class RpcRecorder implements AutoCloseable {
  private static final String TRANSACTION = "the transaction";

  /** The methods whose first field is a transaction's id. */
  private static final Set<String> IN_TRANSACTION =
      Set.of("ModifyRows", "PingTransaction", "CommitTransaction", "AbortTransaction");

  private final Relay relay;
  private final List<RpcRequest> requests = new ArrayList<>();
  private final Set<ObjectId> starts = new HashSet<>();
  private StartTransactionResponse started = StartTransactionResponse.getDefaultInstance();

  RpcRecorder(String proxy) throws IOException {
    relay =
        new Relay(
            HostAndPort.fromString(proxy).getPort(),
            in -> onRequest(read(in)),
            in -> onReply(read(in)));
  }

  String address() {
    return relay.hostAndPort();
  }

  /**
   * Returns the requests since the last call. What they repeat from the start of their transaction
   * is given by name, so that two runs can be compared.
   */
  synchronized List<RpcRequest> drain() {
    List<RpcRequest> drained = List.copyOf(requests);
    requests.clear();
    started = StartTransactionResponse.getDefaultInstance();
    return drained;
  }

  @Override
  public void close() throws IOException {
    relay.close();
  }

  private static Packet read(InputStream in) throws IOException {
    return Packet.read(in, Integer.MAX_VALUE);
  }

  private synchronized void onRequest(Packet packet) throws IOException {
    if (!Tag.REQUEST.marks(packet)) {
      return;
    }
    RequestHeader header = Tag.REQUEST.headerOf(packet, RequestHeader.parser());
    String method = header.getMethod();
    RpcRequest request = RpcRequest.of(method, packet.parts());
    Map<String, String> fields = request.fields();
    fields.computeIfPresent("header.1", (field, id) -> "an id");
    fields.computeIfPresent("header.7", (field, time) -> "the time");
    fields.computeIfPresent("header.106", (field, trace) -> "a trace");
    // The driver takes the time that it spent in connecting off the timeout.
    fields.computeIfPresent(
        "header.10",
        (field, micros) -> "about " + Math.round(Long.parseLong(micros) / 1e7) * 10 + " s");
    switch (method) {
      case "StartTransaction" -> starts.add(header.getRequestId());
      case "LookupRows" ->
          fields.replace("body.3", String.valueOf(started.getStartTimestamp()), "its start");
      case "ModifyRows" ->
          fields.replace(
              "body.9", String.valueOf(started.getSequenceNumberSourceId()), "its source");
      default -> {}
    }
    // The driver pings and aborts in the background, so a call of an earlier run may come late.
    if (!IN_TRANSACTION.contains(method)
        || fields.replace(
            "body.1", RpcRequest.spell(started.getId().toByteString()), TRANSACTION)) {
      requests.add(request);
    }
  }

  private synchronized void onReply(Packet packet) throws IOException {
    if (Tag.RESPONSE.marks(packet)) {
      ResponseHeader header = Tag.RESPONSE.headerOf(packet, ResponseHeader.parser());
      if (starts.remove(header.getRequestId()) && !header.hasError()) {
        started = StartTransactionResponse.parseFrom(packet.parts().get(1));
      }
    }
  }
}
