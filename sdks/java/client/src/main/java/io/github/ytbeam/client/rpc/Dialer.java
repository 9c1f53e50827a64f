package io.github.ytbeam.client.rpc;

import com.google.common.base.Suppliers;
import com.google.common.net.HostAndPort;
import com.google.common.primitives.Ints;
import io.github.ytbeam.client.ClientConfig;
import io.github.ytbeam.messages.Handshake;
import io.github.ytbeam.protocol.rpc.Greetings;
import io.github.ytbeam.protocol.rpc.Guid;
import io.github.ytbeam.protocol.rpc.Packet;
import io.github.ytbeam.protocol.rpc.Tag;
import io.github.ytbeam.protocol.rpc.WireException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/** Opens a connection to the bus: TCP, the handshake, and TLS if either end demands it. */
final class Dialer {
  private static final int MAX_HANDSHAKE_BYTES = 1 << 16;

  private final Supplier<SSLContext> tls;
  private final int timeoutMillis;
  private final Predicate<String> demandsTlsTo;

  Dialer(ClientConfig config, RpcConfig rpc) {
    this.tls = Suppliers.memoize(config::tlsContext);
    this.timeoutMillis = Ints.saturatedCast(config.connectTimeout().toMillis());
    this.demandsTlsTo = host -> config.address().demandsTlsTo(host) && !rpc.allowsClearText();
  }

  /**
   * Connects a socket, and returns it or the TLS socket on top of it. No token has been sent yet.
   */
  Socket dial(Socket socket, HostAndPort proxy) throws IOException {
    socket.setTcpNoDelay(true);
    socket.setKeepAlive(true);
    socket.connect(new InetSocketAddress(proxy.getHost(), proxy.getPort()), timeoutMillis);
    socket.setSoTimeout(timeoutMillis);
    Handshake ours =
        Handshake.newBuilder()
            .setConnectionId(Guid.random().toMessage())
            .setMultiplexingBand(0)
            .setEncryptionMode(
                demandsTlsTo.test(proxy.getHost())
                    ? Handshake.Encryption.REQUIRED
                    : Handshake.Encryption.OPTIONAL)
            .setVerificationMode(Handshake.Verification.FULL)
            .build();
    Handshake theirs =
        Tag.HANDSHAKE.headerOf(exchange(socket, Greetings.of(ours)), Handshake.parser());
    Socket ready = Greetings.callForTls(ours, theirs) ? secure(socket, proxy, theirs) : socket;
    socket.setSoTimeout(0);
    return ready;
  }

  private Socket secure(Socket socket, HostAndPort proxy, Handshake theirs) throws IOException {
    if (theirs.getEncryptionMode() == Handshake.Encryption.DISABLED) {
      throw new SSLException(
          "it offers none, and the cluster's address does not begin with http://. Give the RPC"
              + " proxies a certificate, or accept that the token and the rows travel in clear text"
              + " with the option unencrypted_rpc");
    }
    if (theirs.getVerificationMode() != Handshake.Verification.NONE) {
      throw new SSLException("it demands a client certificate, which a connection cannot have");
    }
    WireException.check(
        exchange(socket, Greetings.TLS_ACK).type() == Packet.Type.TLS_ACK,
        "the peer did not go on to TLS");
    SSLSocket secured =
        (SSLSocket)
            tls.get()
                .getSocketFactory()
                .createSocket(socket, proxy.getHost(), proxy.getPort(), /* autoClose= */ true);
    SSLParameters parameters = secured.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    secured.setSSLParameters(parameters);
    secured.startHandshake();
    return secured;
  }

  private static Packet exchange(Socket socket, Packet packet) throws IOException {
    OutputStream out = new BufferedOutputStream(socket.getOutputStream());
    packet.write(out);
    out.flush();
    // Unbuffered, since the bytes behind it may be TLS.
    return Packet.read(socket.getInputStream(), MAX_HANDSHAKE_BYTES);
  }
}
