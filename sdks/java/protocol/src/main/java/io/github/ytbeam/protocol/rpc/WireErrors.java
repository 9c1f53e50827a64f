package io.github.ytbeam.protocol.rpc;

import io.github.ytbeam.messages.Attributes;
import io.github.ytbeam.messages.ErrorTree;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.protocol.yson.YsonException;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.vendor.protobuf.ByteString;
import java.util.LinkedHashMap;
import java.util.Map;

/** Errors to and from the form in which a reply carries them. */
public final class WireErrors {
  private WireErrors() {}

  /** Reads an error. An attribute that is not YSON stays a string, so that no error is lost. */
  public static YtError parse(ErrorTree error) {
    Map<String, Yson> attributes = new LinkedHashMap<>();
    for (Attributes.Attribute attribute : error.getAttributes().getAttributesList()) {
      byte[] value = attribute.getValue().toByteArray();
      try {
        attributes.put(attribute.getKey(), YsonParser.parse(value));
      } catch (YsonException e) {
        attributes.put(attribute.getKey(), Yson.of(value));
      }
    }
    return new YtError(
        error.getCode(),
        error.getMessage(),
        attributes,
        error.getInnerErrorsList().stream().map(WireErrors::parse).toList());
  }

  public static ErrorTree toMessage(YtError error) {
    ErrorTree.Builder tree =
        ErrorTree.newBuilder().setCode(error.code()).setMessage(error.message());
    error
        .attributes()
        .forEach(
            (key, value) ->
                tree.getAttributesBuilder()
                    .addAttributesBuilder()
                    .setKey(key)
                    .setValue(ByteString.copyFrom(YsonBinary.write(value))));
    error.inner().forEach(cause -> tree.addInnerErrors(toMessage(cause)));
    return tree.build();
  }
}
