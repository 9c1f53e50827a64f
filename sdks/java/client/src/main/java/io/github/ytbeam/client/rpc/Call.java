package io.github.ytbeam.client.rpc;

import io.github.ytbeam.protocol.rpc.WireRowset;
import io.github.ytbeam.vendor.protobuf.MessageLite;
import java.util.List;

/** A method of {@code ApiService}, with its request and its rows, if it takes any. */
record Call(String method, MessageLite body, List<byte[]> attachments) {
  static Call of(String method, MessageLite.Builder body) {
    return new Call(method, body.build(), List.of());
  }

  static Call of(String method, MessageLite.Builder body, WireRowset.Writer rows) {
    return new Call(method, body.build(), rows.finish());
  }
}
