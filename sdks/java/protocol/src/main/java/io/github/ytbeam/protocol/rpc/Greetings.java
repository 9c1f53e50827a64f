package io.github.ytbeam.protocol.rpc;

import io.github.ytbeam.messages.Handshake;
import java.util.List;

/** The packets with which both ends open a connection. */
public final class Greetings {
  /** Says that TLS begins behind it. The client sends it first. */
  public static final Packet TLS_ACK =
      new Packet(Packet.Type.TLS_ACK, false, new Guid(2, 0), List.of());

  private static final Guid HANDSHAKE_ID = new Guid(1, 0);

  private Greetings() {}

  public static Packet of(Handshake handshake) {
    return new Packet(
        Packet.Type.MESSAGE, false, HANDSHAKE_ID, List.of(Tag.HANDSHAKE.before(handshake)));
  }

  /** Returns whether two ends go on to TLS. Two that merely allow it do not. */
  public static boolean callForTls(Handshake one, Handshake other) {
    return one.getEncryptionMode() == Handshake.Encryption.REQUIRED
        || other.getEncryptionMode() == Handshake.Encryption.REQUIRED;
  }
}
