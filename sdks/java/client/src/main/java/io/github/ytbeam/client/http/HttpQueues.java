package io.github.ytbeam.client.http;

import io.github.ytbeam.client.Queues;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonException;
import java.util.List;
import java.util.Optional;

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
        .send(Call.advanceConsumer(consumer, queue, tablet, expected, offset))
        .checkAcknowledged();
  }

  @Override
  public Optional<Registration> registration(String consumer, String queue)
      throws YtException, InterruptedException {
    return sender
        .send(Call.aboutConsumer(Command.LIST_QUEUE_CONSUMER_REGISTRATIONS, consumer, queue))
        .node(reply -> reply.asList().stream().findFirst().map(HttpQueues::registrationOf));
  }

  private static Registration registrationOf(Yson entry) {
    Yson queue = entry.get("queue_path");
    return new Registration(
        clusterOf(queue), queue.asString(), clusterOf(entry.get("consumer_path")));
  }

  private static String clusterOf(Yson path) {
    return Yson.of(path.attributes()).get("cluster").asString();
  }

  private static Extent extentOf(Yson info) {
    return new Extent(
        info.get("trimmed_row_count").asLong(),
        info.get("total_row_count").asLong(),
        info.get("barrier_timestamp").asLong());
  }
}
