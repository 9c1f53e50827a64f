package io.github.ytbeam.emulator;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasItem;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;

import com.google.common.collect.ObjectArrays;
import com.google.common.net.HostAndPort;
import io.github.ytbeam.messages.CommitTransactionRequest;
import io.github.ytbeam.messages.Handshake;
import io.github.ytbeam.messages.LookupRowsRequest;
import io.github.ytbeam.messages.ModifyRowsRequest;
import io.github.ytbeam.messages.ObjectId;
import io.github.ytbeam.messages.RequestHeader;
import io.github.ytbeam.messages.ResponseHeader;
import io.github.ytbeam.messages.RowsetDescriptor;
import io.github.ytbeam.messages.SelectRowsRequest;
import io.github.ytbeam.messages.StartTransactionRequest;
import io.github.ytbeam.messages.StartTransactionResponse;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.rpc.Codec;
import io.github.ytbeam.protocol.rpc.Greetings;
import io.github.ytbeam.protocol.rpc.Guid;
import io.github.ytbeam.protocol.rpc.Packet;
import io.github.ytbeam.protocol.rpc.Tag;
import io.github.ytbeam.protocol.rpc.WireErrors;
import io.github.ytbeam.protocol.rpc.WireRowset;
import io.github.ytbeam.protocol.rpc.WireValue;
import io.github.ytbeam.protocol.schema.ValueType;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.vendor.protobuf.MessageLite;
import io.github.ytbeam.vendor.protobuf.Parser;
import java.io.Closeable;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;

/** A connection to an RPC proxy that sends exactly what a test says. */
final class RawRpc implements Closeable {
  private static final Yson DELTA = Yson.of("delta");

  private final Socket plain;
  final RequestHeader.Builder header =
      RequestHeader.newBuilder()
          .setService("ApiService")
          .setProtocolVersionMajor(1)
          .setRequestCodec(0)
          .setResponseCodec(0);

  private Socket socket;

  RawRpc(String address) throws IOException {
    HostAndPort proxy = HostAndPort.fromString(address);
    plain = new Socket(proxy.getHost(), proxy.getPort());
    plain.setSoTimeout(30_000);
    plain.setTcpNoDelay(true);
    socket = plain;
  }

  /** Returns the server's handshake. */
  Handshake greet(Handshake.Encryption mode) throws IOException {
    write(Greetings.of(Handshake.newBuilder().setEncryptionMode(mode).build()));
    return Tag.HANDSHAKE.headerOf(read(), Handshake.parser());
  }

  void startTls(SSLContext context) throws IOException {
    write(Greetings.TLS_ACK);
    assertEquals(Greetings.TLS_ACK, read());
    socket = context.getSocketFactory().createSocket(plain, "127.0.0.1", plain.getPort(), true);
  }

  void write(Packet packet) throws IOException {
    packet.write(socket.getOutputStream());
  }

  Packet read() throws IOException {
    return Packet.read(socket.getInputStream(), Integer.MAX_VALUE);
  }

  /**
   * Returns a request with a new id. The body and attachments are compressed as the header says.
   */
  Packet request(String method, byte[]... rest) throws IOException {
    header.setMethod(method).setRequestId(Guid.random().toMessage());
    List<byte[]> parts = new ArrayList<>(List.of(Tag.REQUEST.before(header.build())));
    for (byte[] part : rest) {
      parts.add(header.getRequestCodec() == Codec.LZ4.id() ? Codec.LZ4.compress(part) : part);
    }
    return Packet.message(parts);
  }

  /** Returns the request's id. */
  ObjectId send(String method, MessageLite.Builder body, byte[]... attachments) throws IOException {
    write(request(method, ObjectArrays.concat(body.build().toByteArray(), attachments)));
    return header.getRequestId();
  }

  Response receive() throws IOException {
    Packet packet = read();
    return new Response(Tag.RESPONSE.headerOf(packet, ResponseHeader.parser()), packet.parts());
  }

  Response call(String method, MessageLite.Builder body, byte[]... attachments) throws IOException {
    ObjectId id = send(method, body, attachments);
    Response response = receive();
    assertEquals(id, response.header().getRequestId());
    return response;
  }

  ObjectId begin() throws IOException {
    return call("StartTransaction", start()).body(StartTransactionResponse.parser()).getId();
  }

  Response commit(ObjectId transaction) throws IOException {
    return call("CommitTransaction", end(transaction));
  }

  /**
   * Starts a transaction and writes one row, whose values are for {@code key} and {@code value}.
   */
  ObjectId beginWriting(String row) throws IOException {
    ObjectId transaction = begin();
    call("ModifyRows", modify(transaction, 0), rowset("[" + row + "]")).assertOk();
    return transaction;
  }

  Response select(String query) throws IOException {
    return call("SelectRows", SelectRowsRequest.newBuilder().setQuery(query));
  }

  @Override
  public void close() throws IOException {
    plain.close();
  }

  static StartTransactionRequest.Builder start() {
    return StartTransactionRequest.newBuilder()
        .setType(StartTransactionRequest.Type.TABLET)
        .setSticky(true);
  }

  /** Returns the body of a commit, which does for a ping or an abort too. */
  static CommitTransactionRequest.Builder end(ObjectId transaction) {
    return CommitTransactionRequest.newBuilder().setTransactionId(transaction);
  }

  static ModifyRowsRequest.Builder modify(ObjectId transaction, Integer... types) {
    return ModifyRowsRequest.newBuilder()
        .setTransactionId(transaction)
        .setPath(TestCluster.TABLE)
        .addAllRowModificationTypes(List.of(types))
        .setRowsetDescriptor(names("key", "value"));
  }

  static LookupRowsRequest.Builder lookup() {
    return LookupRowsRequest.newBuilder()
        .setPath(TestCluster.TABLE)
        .setRowsetDescriptor(names("key"));
  }

  static RowsetDescriptor names(String... columns) {
    RowsetDescriptor.Builder descriptor = RowsetDescriptor.newBuilder();
    List.of(columns).forEach(name -> descriptor.addNameTableEntriesBuilder().setName(name));
    return descriptor.build();
  }

  /**
   * Encodes a list of rows, each a list of values or {@code #}. A value may have the attributes
   * {@code id}, {@code type} and {@code flag=delta}.
   */
  static byte[] rowset(String rows) {
    return WireRowset.write(YsonParser.parse(rows).asList().stream().map(RawRpc::row).toList());
  }

  private static Optional<List<WireValue>> row(Yson row) {
    if (row.isEntity()) {
      return Optional.empty();
    }
    List<WireValue> values = new ArrayList<>();
    for (Yson value : row.asList()) {
      Yson notes = Yson.of(value.attributes());
      int id = (int) notes.getOrDefault("id", Yson.of(values.size())).asLong();
      boolean delta = notes.getOrDefault("flag", Yson.entity()).equals(DELTA);
      values.add(
          value.attributes().containsKey("type")
              ? new WireValue(
                  id,
                  ValueType.valueOf(notes.get("type").asString()),
                  delta,
                  value.withoutAttributes())
              : WireValue.of(id, ValueType.NULL, delta, value.withoutAttributes()));
    }
    return Optional.of(values);
  }

  record Response(ResponseHeader header, List<byte[]> parts) {
    void assertOk() {
      assertFalse(header.toString(), header.hasError());
    }

    void assertFails(int code, String message) {
      YtError error = WireErrors.parse(header.getError());
      assertThat(error.describeWithValues(), containsString(message));
      assertThat(error.tree().map(YtError::code).toList(), hasItem(code));
      assertEquals(1, parts.size());
    }

    <T> T body(Parser<T> parser) throws IOException {
      assertOk();
      return parser.parseFrom(plain(parts.subList(1, 2)));
    }

    /** Compares with rows as {@link #rowset} takes them. */
    void assertRows(String expected) throws IOException {
      assertOk();
      assertEquals(
          WireRowset.read(rowset(expected)),
          WireRowset.read(plain(parts.subList(2, parts.size()))));
    }

    private byte[] plain(List<byte[]> sent) throws IOException {
      return Codec.of(header.getCodec()).decompress(sent, Integer.MAX_VALUE);
    }
  }
}
