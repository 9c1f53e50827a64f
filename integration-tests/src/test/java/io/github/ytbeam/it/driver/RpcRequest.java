package io.github.ytbeam.it.driver;

import static org.junit.Assert.assertEquals;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import io.github.ytbeam.messages.RowsetDescriptor;
import io.github.ytbeam.protocol.rpc.Codec;
import io.github.ytbeam.protocol.rpc.WireRowset;
import io.github.ytbeam.protocol.rpc.WireValue;
import io.github.ytbeam.protocol.yson.YsonText;
import io.github.ytbeam.vendor.protobuf.ByteString;
import io.github.ytbeam.vendor.protobuf.UnknownFieldSet;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * A request, decoded without our {@code .proto}, so that no field can escape.
 *
 * @param fields the values of the header's and the body's fields by their numbers, as in {@code
 *     header.10} and {@code body.200.1}
 * @param rows for each row, its values by column: type, aggregate flag and content
 */
record RpcRequest(String method, Map<String, String> fields, List<Map<String, String>> rows) {
  private static final int DESCRIPTOR = 200;
  private static final HexFormat HEX = HexFormat.of();

  /** Reads a request that is not compressed. */
  static RpcRequest of(String method, List<byte[]> parts) throws IOException {
    Map<String, String> fields = new TreeMap<>();
    byte[] header = parts.get(0);
    describe(
        "header.", UnknownFieldSet.parseFrom(Arrays.copyOfRange(header, 4, header.length)), fields);
    byte[] message = parts.get(1);
    if (!fields.containsKey("header.23")) {
      // A legacy envelope: its own size and the message's, and then the two.
      int envelope = ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN).getInt();
      message = Arrays.copyOfRange(message, 2 * Integer.BYTES + envelope, message.length);
    }
    UnknownFieldSet body = UnknownFieldSet.parseFrom(message);
    describe("body.", body.toBuilder().clearField(DESCRIPTOR).build(), fields);
    List<Map<String, String>> rows = new ArrayList<>();
    if (body.hasField(DESCRIPTOR)) {
      ByteString descriptor =
          Iterables.getOnlyElement(body.getField(DESCRIPTOR).getLengthDelimitedList());
      describe("body.200.", UnknownFieldSet.parseFrom(descriptor), fields);
      RowsetDescriptor names = RowsetDescriptor.parseFrom(descriptor);
      byte[] rowset = Codec.NONE.decompress(parts.subList(2, parts.size()), Integer.MAX_VALUE);
      WireRowset.read(rowset).forEach(row -> rows.add(describe(row.orElseThrow(), names)));
    } else {
      assertEquals("parts", 2, parts.size());
    }
    return new RpcRequest(method, fields, rows);
  }

  /** Leaves out the calls that a client makes when it sees fit: it caches, probes and pings. */
  static List<RpcRequest> inForeground(List<RpcRequest> requests) {
    Set<String> background = Set.of("GetTableMountInfo", "Discover", "PingTransaction");
    Set<RpcRequest> aborts = new HashSet<>();
    return requests.stream()
        .filter(request -> !background.contains(request.method))
        // Now and then the driver aborts a transaction twice.
        .filter(request -> !request.method.equals("AbortTransaction") || aborts.add(request))
        .toList();
  }

  /** Spells out a field that holds a message or a string. */
  static String spell(ByteString bytes) {
    String text = bytes.toStringUtf8();
    return text.matches("[ -~]*") ? '"' + text + '"' : HEX.formatHex(bytes.toByteArray());
  }

  private static void describe(String prefix, UnknownFieldSet message, Map<String, String> fields) {
    message
        .asMap()
        .forEach(
            (number, field) ->
                fields.put(
                    prefix + number,
                    Streams.concat(
                            field.getVarintList().stream().map(String::valueOf),
                            field.getFixed32List().stream().map(value -> "fixed32 " + value),
                            field.getFixed64List().stream().map(value -> "fixed64 " + value),
                            field.getLengthDelimitedList().stream().map(RpcRequest::spell))
                        .collect(Collectors.joining(","))));
  }

  /** Nested YSON is parsed, since its writers differ in optional semicolons. */
  private static Map<String, String> describe(List<WireValue> row, RowsetDescriptor names) {
    return row.stream()
        .collect(
            Collectors.toMap(
                value -> names.getNameTableEntries(value.id()).getName(),
                value ->
                    value.type()
                        + (value.aggregate() ? " aggregate " : " ")
                        + YsonText.write(value.stored())));
  }
}
