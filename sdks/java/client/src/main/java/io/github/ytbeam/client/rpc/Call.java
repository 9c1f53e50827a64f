package io.github.ytbeam.client.rpc;

import io.github.ytbeam.protocol.rpc.WireRowset;
import io.github.ytbeam.protocol.rpc.WireValue;
import io.github.ytbeam.vendor.protobuf.MessageLite;
import java.util.List;
import java.util.Optional;

/** A method of {@code ApiService}, with its request and its rows, if it takes any. */
record Call(String method, MessageLite body, List<byte[]> attachments) {
  static Call of(String method, MessageLite.Builder body) {
    return new Call(method, body.build(), List.of());
  }

  static Call of(String method, MessageLite.Builder body, List<Optional<List<WireValue>>> rows) {
    return new Call(method, body.build(), List.of(WireRowset.write(rows)));
  }
}
