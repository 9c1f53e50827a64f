package io.github.ytbeam.protocol.rpc;

import static io.github.ytbeam.protocol.rpc.WireException.check;
import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.base.Ascii;
import com.google.common.primitives.Bytes;
import io.github.ytbeam.vendor.protobuf.MessageLite;
import io.github.ytbeam.vendor.protobuf.Parser;
import java.io.IOException;

/** The four letters in front of the header that is a message's first part. */
public enum Tag {
  HANDSHAKE("bush"),
  REQUEST("rpci"),
  RESPONSE("rpco"),
  CANCELLATION("rpcc");

  private final String letters;

  Tag(String letters) {
    this.letters = letters;
  }

  /** Returns a first part. */
  public byte[] before(MessageLite header) {
    return Bytes.concat(letters.getBytes(US_ASCII), header.toByteArray());
  }

  public boolean marks(Packet packet) {
    return packet.type() == Packet.Type.MESSAGE
        && !packet.parts().isEmpty()
        && packet.parts().get(0).length >= letters.length()
        && new String(packet.parts().get(0), 0, letters.length(), US_ASCII).equals(letters);
  }

  /** Reads the header of a packet that must have this tag. */
  public <T> T headerOf(Packet packet, Parser<T> parser) throws IOException {
    check(marks(packet), "a packet is not the %s that was expected", Ascii.toLowerCase(name()));
    byte[] part = packet.parts().get(0);
    return parser.parseFrom(part, letters.length(), part.length - letters.length());
  }
}
