package io.github.ytbeam.cli.check;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import io.github.ytbeam.YtTransport;
import io.github.ytbeam.cli.check.Report.Outcome;
import io.github.ytbeam.protocol.error.ErrorClass;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.random.YtRandomIO;
import io.github.ytbeam.sorted.YtSortedTableIO;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.beam.sdk.values.Row;

/** Writes random values of every column type over each transport, and reads them over each. */
record TypeCheck(Folder folder, Set<YtTransport> transports) {
  private static final int ROWS = 100;
  private static final ImmutableList<String> TYPES =
      ImmutableList.<String>builder()
          .addAll(
              Splitter.on(' ')
                  .split(
                      "int8 int16 int32 int64 uint8 uint16 uint32 uint64 float double bool string utf8 json uuid yson"
                          + " date datetime timestamp interval date32 datetime64 timestamp64 interval64"))
          .add(
              "{type_name=decimal;precision=9;scale=2}",
              "{type_name=decimal;precision=18;scale=4}",
              "{type_name=decimal;precision=35;scale=10}",
              "{type_name=decimal;precision=76;scale=20}",
              "{type_name=tagged;tag=tag;item=utf8}",
              "{type_name=list;item=int32}",
              "{type_name=dict;key=utf8;value=int32}",
              "{type_name=struct;members=[{name=a;type=int32};{name=b;type=utf8}]}",
              "{type_name=tuple;elements=[{type=int32};{type=utf8}]}",
              "{type_name=variant;members=[{name=a;type=int32};{name=b;type=utf8}]}")
          .build();

  Outcome run() throws IOException, InterruptedException {
    List<String> types = new ArrayList<>(TYPES);
    List<String> unknown = new ArrayList<>();
    if (!isAccepted(types)) {
      for (String type : TYPES) {
        if (!isAccepted(List.of(type))) {
          unknown.add(type);
        }
      }
      types.removeAll(unknown);
    }
    for (YtTransport writing : transports) {
      roundTrip(schemaOf(types), writing);
    }
    String text =
        types.size()
            + " types come back as they were written, over "
            + Joiner.on(" and ").join(transports);
    return unknown.isEmpty()
        ? Outcome.ok(text)
        : Outcome.note(text + ". This release of YTsaurus lacks " + String.join(", ", unknown));
  }

  private void roundTrip(String schema, YtTransport writing)
      throws IOException, InterruptedException {
    String table = folder.table("types-" + writing, "schema=" + schema);
    YtRandomIO.Read random = YtRandomIO.read().withSchema(schema).withRowCount(ROWS);
    List<Row> rows = LongStream.range(0, ROWS).mapToObj(random.rowByNumber()).toList();
    Session session = folder.session();
    Pipelines.run(
        pipeline ->
            pipeline
                .apply(random)
                .apply(session.set(YtSortedTableIO.<Row>write(), writing).to(table)));
    for (YtTransport reading : transports) {
      Pipelines.expect(
          rows,
          session
              .set(YtSortedTableIO.read(), reading)
              .from(table)
              .withSchema(rows.get(0).getSchema()));
    }
  }

  private boolean isAccepted(List<String> types) throws IOException, InterruptedException {
    Map<String, Yson> attributes =
        Map.of("dynamic", Yson.of(true), "schema", YsonParser.parse(schemaOf(types)));
    return folder
        .session()
        .ask(
            client -> {
              try {
                client.createTable(folder.child("trial"), attributes);
              } catch (YtException e) {
                if (e.error().errorClass() == ErrorClass.UNRECOGNIZED
                    || e.error().contains(ErrorCode.INVALID_SCHEMA_VALUE)) {
                  return false;
                }
                throw e;
              }
              client.staticTables().remove(folder.child("trial"));
              return true;
            });
  }

  private static String schemaOf(List<String> types) {
    return Streams.mapWithIndex(
            types.stream(),
            (type, index) ->
                "{name=c%d;type_v3={type_name=optional;item=%s}}".formatted(index, type))
        .collect(joining(";", "[{name=id;type_v3=int64;sort_order=ascending};", "]"));
  }
}
