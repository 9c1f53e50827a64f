package io.github.ytbeam.emulator.driver;

import io.github.ytbeam.emulator.store.Modification;
import io.github.ytbeam.emulator.store.User;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One call of a command. Its input is parsed only when the command asks for it. */
public final class Request {
  private final Command command;
  private final Parameters parameters;
  private final Format inputFormat;
  private final byte[] input;
  private final @Nullable Modification decodedRows;

  public Request(Command command, Parameters parameters, Format inputFormat, byte[] input) {
    this(command, parameters, inputFormat, input, null);
  }

  /** Makes a request that came over RPC, whose rows, if it has any, need no parsing. */
  public Request(Command command, Parameters parameters, @Nullable Modification decodedRows) {
    this(command, parameters, Format.TEXT_YSON, new byte[0], decodedRows);
  }

  private Request(
      Command command,
      Parameters parameters,
      Format inputFormat,
      byte[] input,
      @Nullable Modification decodedRows) {
    this.command = command;
    this.parameters = parameters;
    this.inputFormat = inputFormat;
    this.input = input;
    this.decodedRows = decodedRows;
  }

  public Command command() {
    return command;
  }

  /** Returns whether the request ends in a commit: its own, or that of an open transaction. */
  public boolean commits() {
    return command == Command.COMMIT_TRANSACTION
        || ((command == Command.INSERT_ROWS || command == Command.DELETE_ROWS)
            && parameters.id("transaction_id").isEmpty());
  }

  Parameters parameters() {
    return parameters;
  }

  Request onBehalfOf(User user) {
    return new Request(
        command, new Parameters(parameters.values(), user), inputFormat, input, decodedRows);
  }

  Optional<Modification> decodedRows() {
    return Optional.ofNullable(decodedRows);
  }

  Format inputFormat() {
    return inputFormat;
  }

  Yson inputNode() {
    return inputFormat.readNode(input);
  }

  void forEachInputRow(Consumer<Yson> taker) {
    inputFormat.forEachRow(input, taker);
  }

  List<Yson> inputRows() {
    return inputFormat.readRows(input);
  }
}
