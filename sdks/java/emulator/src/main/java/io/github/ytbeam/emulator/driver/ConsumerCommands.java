package io.github.ytbeam.emulator.driver;

import static io.github.ytbeam.emulator.error.Refusal.check;

import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.store.Cluster;
import io.github.ytbeam.emulator.store.Consumers;
import io.github.ytbeam.emulator.store.Consumers.Registration;
import io.github.ytbeam.emulator.store.Consumers.Subscription;
import io.github.ytbeam.emulator.store.NodePath;
import io.github.ytbeam.emulator.store.Transaction;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The commands that register consumers, read for them and move their offsets. */
record ConsumerCommands(Cluster cluster, QueueCommands queues, TransactionCommands transactions) {
  private static final String QUEUE = "queue_path";
  private static final String CONSUMER = "consumer_path";

  Reply register(Parameters parameters) {
    cluster
        .consumers()
        .register(
            new Registration(
                subscription(parameters),
                parameters.require("vital", Yson::asBoolean),
                parameters.find("partitions", Yson::asList).map(Yson::of).orElse(Yson.entity())));
    return Reply.done();
  }

  /** Either table may be gone by now. */
  Reply unregister(Parameters parameters) {
    cluster
        .consumers()
        .unregister(
            new Subscription(queueIfPresent(parameters), resolveIfPresent(parameters, CONSUMER)));
    return Reply.done();
  }

  Reply list(Parameters parameters) {
    return new Reply.Value(
        Yson.of(
            cluster.consumers().registrations().stream()
                .filter(
                    each ->
                        !parameters.has(QUEUE)
                            || queueIfPresent(parameters).equals(each.subscription().queue()))
                .filter(
                    each ->
                        !parameters.has(CONSUMER)
                            || resolveIfPresent(parameters, CONSUMER)
                                .equals(each.subscription().consumer()))
                .map(this::describe)
                .toList()));
  }

  Reply pull(Parameters parameters) {
    Subscription subscription = subscription(parameters);
    cluster.consumers().checkRegistered(subscription);
    long partition = parameters.require("partition_index", Yson::asLong);
    long offset =
        parameters
            .find("offset", Yson::asLong)
            .orElseGet(() -> cluster.consumers().offset(subscription, partition, Cluster.LATEST));
    return new Reply.Rows(queues.read(parameters, localPath(parameters, QUEUE), offset), Map.of());
  }

  /** With {@code client_side}, an advance needs no registration and stores no {@code meta}. */
  Reply advance(Parameters parameters, Runnable beforeCommit) {

    long partition = parameters.require("partition_index", Yson::asLong);
    long offset = parameters.require("new_offset", Yson::asLong);
    check(offset >= 0, "Queue consumer offset %d cannot be negative", offset);
    Subscription subscription = subscription(parameters);
    boolean isClientSide = parameters.flag("client_side", false);
    if (!isClientSide) {
      cluster.consumers().checkRegistered(subscription);
    }
    Optional<Transaction> outer = transactions.find(parameters);
    Transaction transaction = outer.orElseGet(() -> transactions.open(parameters));
    if (parameters.has("old_offset")) {
      long expected = parameters.require("old_offset", Yson::asLong);
      long current =
          cluster.consumers().offset(subscription, partition, transaction.startTimestamp());
      if (current != expected) {
        throw Refusal.of(
                ErrorCode.CONSUMER_OFFSET_CONFLICT,
                "Offset conflict at partition %d of consumer %s: expected offset %d, found offset %d",
                partition,
                subscription.consumer(),
                expected,
                current)
            .with("expected_offset", Yson.of(expected))
            .with("current_offset", Yson.of(current));
      }
    }
    transaction.add(
        cluster
            .consumers()
            .advance(
                subscription,
                partition,
                offset,
                isClientSide
                    ? Yson.entity()
                    : metaAt(localPath(parameters, QUEUE), partition, offset)));
    if (outer.isEmpty()) {
      beforeCommit.run();
      cluster.commit(transaction);
    }
    return Reply.done();
  }

  private Subscription subscription(Parameters parameters) {
    return new Subscription(
        cluster.consumers().resolve(cluster.cypress().table(localPath(parameters, QUEUE))),
        cluster.cypress().table(localPath(parameters, CONSUMER)).path());
  }

  /** Returns what the Queue Agent needs to tell a consumer's lag, or null if it cannot be read. */
  private Yson metaAt(NodePath queue, long partition, long offset) {
    Map<String, Yson> meta = new LinkedHashMap<>();
    try {
      for (Yson row :
          queues
              .queues()
              .pull(queue, partition, Math.max(0, offset - 1), 2, Long.MAX_VALUE)
              .toYson()) {
        long index = row.get("$row_index").asLong();
        if (index == offset && row.asMap().containsKey("$timestamp")) {
          meta.put("offset_timestamp", row.get("$timestamp"));
        } else if (index == offset - 1 && row.asMap().containsKey("$cumulative_data_weight")) {
          meta.put("cumulative_data_weight", row.get("$cumulative_data_weight"));
        }
      }
      return Yson.of(meta);
    } catch (Refusal unreadable) {
      return Yson.entity();
    }
  }

  private Consumers.Place queueIfPresent(Parameters parameters) {
    NodePath path = localPath(parameters, QUEUE);
    try {
      return cluster.consumers().resolve(cluster.cypress().table(path));
    } catch (Refusal gone) {
      return new Consumers.Place(cluster.name(), path.text());
    }
  }

  private String resolveIfPresent(Parameters parameters, String name) {
    NodePath path = localPath(parameters, name);
    try {
      return cluster.cypress().table(path).path();
    } catch (Refusal gone) {
      return path.text();
    }
  }

  private NodePath localPath(Parameters parameters, String name) {
    RichPathText path = parameters.require(name, RichPathText::parse);
    String named = path.attributes().text("cluster", cluster.name());
    if (!named.equals(cluster.name())) {
      throw Refusal.notImplemented(
          "queues and consumers on other clusters; %s names \"%s\", and this is \"%s\"",
          name, named, cluster.name());
    }
    return path.path();
  }

  private Yson describe(Registration registration) {
    Consumers.Place queue = registration.subscription().queue();
    Map<String, Yson> here = Map.of("cluster", Yson.of(cluster.name()));
    return Yson.of(
        ImmutableMap.of(
            QUEUE,
            Yson.of(queue.path()).withAttributes(Map.of("cluster", Yson.of(queue.cluster()))),
            CONSUMER,
            Yson.of(registration.subscription().consumer()).withAttributes(here),
            "vital",
            Yson.of(registration.vital()),
            "partitions",
            registration.partitions()));
  }
}
