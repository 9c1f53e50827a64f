package io.github.ytbeam.emulator.rpc;

import com.google.common.base.Ascii;
import com.google.common.math.LongMath;
import io.github.ytbeam.emulator.driver.Command;
import io.github.ytbeam.emulator.driver.Reply;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.store.Ids;
import io.github.ytbeam.emulator.store.MasterTransactions;
import io.github.ytbeam.emulator.store.Transaction;
import io.github.ytbeam.messages.AbortTransactionRequest;
import io.github.ytbeam.messages.AdvanceQueueConsumerRequest;
import io.github.ytbeam.messages.CommitTransactionRequest;
import io.github.ytbeam.messages.CommitTransactionResponse;
import io.github.ytbeam.messages.GenerateTimestampsRequest;
import io.github.ytbeam.messages.GenerateTimestampsResponse;
import io.github.ytbeam.messages.PingTransactionRequest;
import io.github.ytbeam.messages.StartTransactionRequest;
import io.github.ytbeam.messages.StartTransactionResponse;
import io.github.ytbeam.protocol.rpc.Guid;
import io.github.ytbeam.protocol.yson.Yson;
import java.math.RoundingMode;
import java.util.concurrent.atomic.AtomicLong;

/** The methods for transactions and timestamps. */
final class TransactionCalls {
  private static final AtomicLong SOURCE_IDS = new AtomicLong();

  private TransactionCalls() {}

  static Call start(StartTransactionRequest request) {
    long millis = LongMath.divide(request.getTimeout(), 1000, RoundingMode.CEILING);
    return new Call(Command.START_TRANSACTION, TransactionCalls::started)
        .with("type", nameOf(request.getType()))
        .with("atomicity", nameOf(request.getAtomicity()))
        .withIf(request.getDurability() != 0, "durability", Yson.of("async"))
        .withIf(request.hasTimeout(), "timeout", Yson.of(millis))
        .refuseIf(
            request.getType() == StartTransactionRequest.Type.TABLET && !request.getSticky(),
            () -> Refusal.of("Tablet transactions must be sticky"))
        .unimplementedIf(!Guid.of(request.getId()).equals(Guid.NONE), "id")
        .unimplementedIf(!Guid.of(request.getParentId()).equals(Guid.NONE), "parent_id")
        .unimplementedIf(
            request.getType() != StartTransactionRequest.Type.TABLET, "master transactions")
        .unimplementedIf(request.hasDeadline(), "deadline")
        .unimplementedIf(
            request.getPrerequisiteTransactionIdsCount() > 0, "prerequisite_transaction_ids")
        .unimplementedIf(request.getStartTimestamp() != 0, "start_timestamp");
  }

  static Call ping(PingTransactionRequest request) {
    return new Call(Command.PING_TRANSACTION, reply -> Answer.EMPTY)
        .inTransaction(request.getTransactionId());
  }

  static Call commit(CommitTransactionRequest request) {
    return new Call(Command.COMMIT_TRANSACTION, TransactionCalls::committed)
        .inTransaction(request.getTransactionId())
        .unimplementedIf(
            MasterTransactions.isMasterId(Guid.of(request.getTransactionId()).toString()),
            "master transactions")
        .unimplementedIf(
            request.getAdditionalParticipantCellIdsCount() > 0, "additional_participant_cell_ids")
        .unimplementedIf(
            request.getMaxAllowedCommitTimestamp() != 0, "max_allowed_commit_timestamp")
        .unimplementedIf(!request.getPrerequisiteOptions().isEmpty(), "prerequisite_options");
  }

  static Call abort(AbortTransactionRequest request) {
    return new Call(Command.ABORT_TRANSACTION, reply -> Answer.EMPTY)
        .inTransaction(request.getTransactionId());
  }

  static Call advanceConsumer(AdvanceQueueConsumerRequest request) {
    return new Call(Command.ADVANCE_QUEUE_CONSUMER, reply -> Answer.EMPTY)
        .inTransaction(request.getTransactionId())
        .with("consumer_path", Yson.of(request.getConsumerPath()))
        .with("queue_path", Yson.of(request.getQueuePath()))
        .with("partition_index", Yson.of(request.getPartitionIndex()))
        .withIf(request.hasOldOffset(), "old_offset", Yson.of(request.getOldOffset()))
        .with("new_offset", Yson.of(request.getNewOffset()));
  }

  static Call timestamp(GenerateTimestampsRequest request) {
    return new Call(Command.GENERATE_TIMESTAMP, TransactionCalls::generated)
        .unimplementedIf(request.getCount() != 1, "a count of timestamps other than 1")
        .unimplementedIf(request.hasClockClusterTag(), "clock_cluster_tag");
  }

  private static Answer started(Reply reply) {
    Transaction transaction = ((Reply.Started) reply).transaction();
    return Answer.of(
        StartTransactionResponse.newBuilder()
            .setId(Guid.parse(transaction.id()).toMessage())
            .setStartTimestamp(transaction.startTimestamp())
            .setSequenceNumberSourceId(SOURCE_IDS.incrementAndGet())
            .build());
  }

  private static Answer committed(Reply reply) {
    long timestamp = ((Reply.Value) reply).node().get("primary_commit_timestamp").asLong();
    return Answer.of(
        CommitTransactionResponse.newBuilder()
            .setPrimaryCommitTimestamp(timestamp)
            .setCommitTimestamps(
                CommitTransactionResponse.TimestampsByCell.newBuilder()
                    .addCellTags(Ids.CELL_TAG)
                    .addTimestamps(timestamp))
            .build());
  }

  private static Answer generated(Reply reply) {
    long timestamp = ((Reply.Value) reply).node().get("timestamp").asLong();
    return Answer.of(GenerateTimestampsResponse.newBuilder().setTimestamp(timestamp).build());
  }

  private static Yson nameOf(Enum<?> value) {
    return Yson.of(Ascii.toLowerCase(value.name()));
  }
}
