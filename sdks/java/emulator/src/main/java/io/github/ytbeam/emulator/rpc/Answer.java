package io.github.ytbeam.emulator.rpc;

import io.github.ytbeam.vendor.protobuf.ByteString;
import io.github.ytbeam.vendor.protobuf.Empty;
import io.github.ytbeam.vendor.protobuf.MessageLite;

/** The reply to a call that succeeded, before any codec. */
record Answer(MessageLite body, ByteString rowset) {
  static final Answer EMPTY = of(Empty.getDefaultInstance());

  static Answer of(MessageLite body) {
    return new Answer(body, ByteString.EMPTY);
  }
}
