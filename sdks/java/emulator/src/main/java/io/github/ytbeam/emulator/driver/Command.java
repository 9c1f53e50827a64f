package io.github.ytbeam.emulator.driver;

import static io.github.ytbeam.emulator.driver.Command.Data.NULL;
import static io.github.ytbeam.emulator.driver.Command.Data.STRUCTURED;
import static io.github.ytbeam.emulator.driver.Command.Data.TABULAR;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.Arrays;
import java.util.Optional;

/** The commands of API v4 that the emulator implements. */
public enum Command {
  GET(NULL, STRUCTURED, false),
  LIST(NULL, STRUCTURED, false),
  EXISTS(NULL, STRUCTURED, false),
  CREATE(NULL, STRUCTURED, true),
  SET(STRUCTURED, STRUCTURED, true),
  REMOVE(NULL, STRUCTURED, true),
  COPY(NULL, STRUCTURED, true),
  MOVE(NULL, STRUCTURED, true),
  LOCK(NULL, STRUCTURED, true),
  CHECK_PERMISSION(NULL, STRUCTURED, false),
  CONCATENATE(NULL, STRUCTURED, true),
  READ_TABLE(NULL, TABULAR, false),
  WRITE_TABLE(TABULAR, STRUCTURED, true),
  MOUNT_TABLE(NULL, STRUCTURED, true),
  UNMOUNT_TABLE(NULL, STRUCTURED, true),
  FREEZE_TABLE(NULL, STRUCTURED, true),
  UNFREEZE_TABLE(NULL, STRUCTURED, true),
  RESHARD_TABLE(NULL, STRUCTURED, true),
  ALTER_TABLE(NULL, STRUCTURED, true),
  GET_TABLE_PIVOT_KEYS(NULL, STRUCTURED, false),
  GET_TABLE_MOUNT_INFO(NULL, STRUCTURED, false),
  DISCOVER_PROXIES(NULL, STRUCTURED, false),
  GENERATE_TIMESTAMP(NULL, STRUCTURED, false),
  START_TRANSACTION(NULL, STRUCTURED, true),
  PING_TRANSACTION(NULL, STRUCTURED, true),
  COMMIT_TRANSACTION(NULL, STRUCTURED, true),
  ABORT_TRANSACTION(NULL, STRUCTURED, true),
  INSERT_ROWS(TABULAR, STRUCTURED, true),
  DELETE_ROWS(TABULAR, STRUCTURED, true),
  LOCK_ROWS(TABULAR, STRUCTURED, true),
  LOOKUP_ROWS(TABULAR, TABULAR, false),
  SELECT_ROWS(NULL, TABULAR, false),
  GET_TABLET_INFOS(NULL, STRUCTURED, true),
  TRIM_ROWS(NULL, STRUCTURED, true),
  PULL_QUEUE(NULL, TABULAR, false),
  PULL_QUEUE_CONSUMER(NULL, TABULAR, false),
  PULL_CONSUMER(NULL, TABULAR, false),
  ADVANCE_QUEUE_CONSUMER(NULL, STRUCTURED, true),
  ADVANCE_CONSUMER(NULL, STRUCTURED, true),
  REGISTER_QUEUE_CONSUMER(NULL, STRUCTURED, true),
  UNREGISTER_QUEUE_CONSUMER(NULL, STRUCTURED, true),
  LIST_QUEUE_CONSUMER_REGISTRATIONS(NULL, STRUCTURED, false);

  /** What a command reads or writes: nothing, one node, or rows. */
  enum Data {
    NULL,
    STRUCTURED,
    TABULAR
  }

  private final Data input;
  private final Data output;
  private final boolean mutating;

  Command(Data input, Data output, boolean mutating) {
    this.input = input;
    this.output = output;
    this.mutating = mutating;
  }

  public static Optional<Command> find(String name) {
    return Arrays.stream(values()).filter(each -> each.toString().equals(name)).findFirst();
  }

  public static Command named(String name) {
    return find(name).orElseThrow(() -> Refusal.notImplemented("the command \"%s\"", name));
  }

  public boolean hasInput() {
    return input != NULL;
  }

  boolean isMutating() {
    return mutating;
  }

  boolean isCacheable() {
    return this == GET || this == LIST || this == EXISTS;
  }

  public boolean returnsRows() {
    return output == TABULAR;
  }

  /** Returns whether a control proxy turns this command away. */
  public boolean isHeavy() {
    return input == TABULAR || output == TABULAR || this == TRIM_ROWS;
  }

  /** Returns this command's entry in {@code /api/v4}. */
  public Yson describe() {
    return Yson.of(
        ImmutableMap.of(
            "name", Yson.of(toString()),
            "input_type", Yson.of(Ascii.toLowerCase(input.name())),
            "output_type", Yson.of(Ascii.toLowerCase(output.name())),
            "is_volatile", Yson.of(mutating),
            "is_heavy", Yson.of(isHeavy())));
  }

  @Override
  public String toString() {
    return Ascii.toLowerCase(name());
  }
}
