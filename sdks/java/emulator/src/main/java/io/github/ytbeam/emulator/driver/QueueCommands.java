package io.github.ytbeam.emulator.driver;

import static io.github.ytbeam.emulator.error.Refusal.check;

import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.emulator.schema.Rowset;
import io.github.ytbeam.emulator.store.NodePath;
import io.github.ytbeam.emulator.store.Queues;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.Map;

/** The commands that read and trim a queue. */
record QueueCommands(Queues queues) {
  private static final long DEFAULT_MAX_ROWS = 1000;
  private static final long DEFAULT_MAX_WEIGHT = 16 << 20;

  Reply pull(Parameters parameters) {
    long offset = parameters.number("offset", 0);
    Rowset rows = read(parameters, parameters.path("queue_path"), offset);
    Yson start = rows.rows().isEmpty() ? Yson.of(offset) : rows.rows().get(0)[1];
    return new Reply.Rows(rows, Map.of("start_offset", start));
  }

  Rowset read(Parameters parameters, NodePath queue, long offset) {
    long maxRows = parameters.number("max_row_count", DEFAULT_MAX_ROWS);
    long maxWeight = parameters.number("max_data_weight", DEFAULT_MAX_WEIGHT);
    check(maxRows > 0, "Expected positive \"max_row_count\", found %d", maxRows);
    check(maxWeight > 0, "Expected positive \"max_data_weight\", found %d", maxWeight);
    long hint = parameters.number("data_weight_per_row_hint", 0);
    return queues.pull(
        queue,
        parameters.require("partition_index", Yson::asLong),
        offset,
        hint > 0 ? Math.max(1, Math.min(maxRows, maxWeight / hint)) : maxRows,
        maxWeight);
  }

  Reply tabletInfos(Parameters parameters) {
    parameters.refuseUnimplemented("request_errors");
    NodePath path = parameters.path();
    return Reply.of(
        "tablets",
        Yson.of(
            parameters.require("tablet_indexes", Yson::asList).stream()
                .map(index -> describe(queues.info(path, index.asLong())))
                .toList()));
  }

  Reply trim(Parameters parameters) {
    queues.trim(
        parameters.path(),
        parameters.require("tablet_index", Yson::asLong),
        parameters.require("trimmed_row_count", Yson::asLong));
    return Reply.done();
  }

  private static Yson describe(Queues.TabletInfo info) {
    return Yson.of(
        ImmutableMap.of(
            "total_row_count", Yson.of(info.totalRowCount()),
            "trimmed_row_count", Yson.of(info.trimmedRowCount()),
            "delayed_lockless_row_count", Yson.of(0),
            "barrier_timestamp", Yson.unsigned(info.barrierTimestamp()),
            "last_write_timestamp", Yson.unsigned(info.lastWriteTimestamp())));
  }
}
