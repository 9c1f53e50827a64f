package io.github.ytbeam.client.http;

import io.github.ytbeam.client.Queues;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonException;
import java.util.List;

/** The Queue API over HTTP. */
final class HttpQueues implements Queues {
  private final CallSender sender;

  HttpQueues(CallSender sender) {
    this.sender = sender;
  }

  @Override
  public List<Extent> extents(String queue, List<Integer> tablets)
      throws YtException, InterruptedException {
    Call call =
        Call.of(Command.GET_TABLET_INFOS)
            .with("path", Yson.of(queue))
            .with(
                "tablet_indexes",
                Yson.of(tablets.stream().map(index -> Yson.of((long) index)).toList()));
    return sender
        .send(call)
        .node(
            reply -> {
              List<Yson> infos = reply.get("tablets").asList();
              if (infos.size() != tablets.size()) {
                throw new YsonException(
                    "it has " + infos.size() + " of " + tablets.size() + " tablets");
              }
              return infos.stream().map(HttpQueues::extentOf).toList();
            });
  }

  @Override
  public List<Yson> pull(String queue, int tablet, long offset, int maxRows)
      throws YtException, InterruptedException {
    return sender
        .send(
            Call.of(Command.PULL_QUEUE)
                .with("queue_path", Yson.of(queue))
                .with("partition_index", Yson.of(tablet))
                .with("offset", Yson.of(offset))
                .with("max_row_count", Yson.of(maxRows)))
        .rows();
  }

  @Override
  public void advance(String consumer, String queue, int tablet, long expected, long offset)
      throws YtException, InterruptedException {
    sender
        .send(
            about(Command.ADVANCE_QUEUE_CONSUMER, consumer, queue)
                .with("partition_index", Yson.of(tablet))
                .with("old_offset", Yson.of(expected))
                .with("new_offset", Yson.of(offset)))
        .checkAcknowledged();
  }

  @Override
  public boolean isRegistered(String consumer, String queue)
      throws YtException, InterruptedException {
    return sender
        .send(about(Command.LIST_QUEUE_CONSUMER_REGISTRATIONS, consumer, queue))
        .node(reply -> !reply.asList().isEmpty());
  }

  private static Call about(Command command, String consumer, String queue) {
    return Call.of(command)
        .with("consumer_path", Yson.of(consumer))
        .with("queue_path", Yson.of(queue));
  }

  private static Extent extentOf(Yson info) {
    return new Extent(
        info.get("trimmed_row_count").asLong(),
        info.get("total_row_count").asLong(),
        info.get("barrier_timestamp").asLong());
  }
}
