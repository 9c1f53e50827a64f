package io.github.ytbeam.emulator.driver;

import static io.github.ytbeam.emulator.error.Refusal.check;

import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.store.Cluster;
import io.github.ytbeam.emulator.store.Consumers.Registration;
import io.github.ytbeam.emulator.store.Consumers.Subscription;
import io.github.ytbeam.emulator.store.NodePath;
import io.github.ytbeam.emulator.store.Transaction;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.yson.Yson;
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
            new Subscription(
                resolveIfPresent(parameters, QUEUE), resolveIfPresent(parameters, CONSUMER)));
    return Reply.done();
  }

  Reply list(Parameters parameters) {
    return new Reply.Value(
        Yson.of(
            cluster.consumers().registrations().stream()
                .filter(each -> matches(parameters, QUEUE, each.subscription().queue()))
                .filter(each -> matches(parameters, CONSUMER, each.subscription().consumer()))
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
    return new Reply.Rows(
        queues.read(parameters, NodePath.parse(subscription.queue()), offset), Map.of());
  }

  /** On one cluster, {@code client_side} makes no difference to the row that is written. */
  Reply advance(Parameters parameters, Runnable beforeCommit) {

    long partition = parameters.require("partition_index", Yson::asLong);
    long offset = parameters.require("new_offset", Yson::asLong);
    check(offset >= 0, "Queue consumer offset %d cannot be negative", offset);
    Subscription subscription = subscription(parameters);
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
    transaction.add(cluster.consumers().advance(subscription, partition, offset));
    if (outer.isEmpty()) {
      beforeCommit.run();
      cluster.commit(transaction);
    }
    return Reply.done();
  }

  private Subscription subscription(Parameters parameters) {
    return new Subscription(
        cluster.cypress().table(localPath(parameters, QUEUE)).path(),
        cluster.cypress().table(localPath(parameters, CONSUMER)).path());
  }

  private boolean matches(Parameters parameters, String name, String path) {
    return !parameters.has(name) || resolveIfPresent(parameters, name).equals(path);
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
    Map<String, Yson> here = Map.of("cluster", Yson.of(cluster.name()));
    return Yson.of(
        ImmutableMap.of(
            QUEUE,
            Yson.of(registration.subscription().queue()).withAttributes(here),
            CONSUMER,
            Yson.of(registration.subscription().consumer()).withAttributes(here),
            "vital",
            Yson.of(registration.vital()),
            "partitions",
            registration.partitions()));
  }
}
