package io.github.ytbeam.emulator.rpc;

import io.github.ytbeam.emulator.driver.Command;
import io.github.ytbeam.emulator.driver.Parameters;
import io.github.ytbeam.emulator.driver.Reply;
import io.github.ytbeam.emulator.driver.Request;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.store.Modification;
import io.github.ytbeam.messages.ObjectId;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.rpc.Guid;
import io.github.ytbeam.protocol.yson.Yson;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An RPC request, said as the HTTP command that does the same. */
final class Call {
  /** Decodes a request's attachments. */
  interface Rows {
    Modification decode() throws IOException;
  }

  private final Command command;
  private final Function<Reply, Answer> answer;
  private final Map<String, Yson> parameters = new LinkedHashMap<>();
  private @Nullable Rows rows;
  private @Nullable Refusal refusal;

  Call(Command command, Function<Reply, Answer> answer) {
    this.command = command;
    this.answer = answer;
  }

  Call with(String parameter, Yson value) {
    parameters.put(parameter, value);
    return this;
  }

  Call withIf(boolean sent, String parameter, Yson value) {
    return sent ? with(parameter, value) : this;
  }

  Call withRows(Rows rows) {
    this.rows = rows;
    return this;
  }

  Call inTransaction(ObjectId id) {
    Guid guid = Guid.of(id);
    return with("transaction_id", Yson.of(guid.toString()))
        .refuseIf(
            guid.equals(Guid.NONE),
            () -> Refusal.of(ErrorCode.NO_SUCH_TRANSACTION, "No such transaction %s", guid));
  }

  /** Makes the call fail, once it has been recorded and authenticated. */
  Call refuseIf(boolean condition, Supplier<Refusal> reason) {
    if (condition && refusal == null) {
      refusal = reason.get();
    }
    return this;
  }

  /** Refuses an option that would change the result on a server. */
  Call unimplementedIf(boolean used, String option) {
    return refuseIf(used, () -> Refusal.notImplemented("%s over RPC", option));
  }

  Command command() {
    return command;
  }

  Parameters parameters() {
    return new Parameters(parameters);
  }

  Request toRequest() throws IOException {
    if (refusal != null) {
      throw refusal;
    }
    return new Request(command, parameters(), rows == null ? null : rows.decode());
  }

  Answer answer(Reply reply) {
    return answer.apply(reply);
  }
}
