package io.github.ytbeam.emulator;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Lists;
import io.github.ytbeam.emulator.driver.Command;
import io.github.ytbeam.emulator.fault.Effect;
import io.github.ytbeam.emulator.fault.Fault;
import io.github.ytbeam.emulator.fault.Fault.Schedule;
import io.github.ytbeam.emulator.fault.FaultInjector;
import io.github.ytbeam.emulator.fault.InjectedFault;
import io.github.ytbeam.emulator.schema.Rowset;
import io.github.ytbeam.emulator.store.TableChanges;
import io.github.ytbeam.emulator.values.JavaValues;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.yson.Yson;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Something that goes wrong, for {@link YtEmulator#inject}. Immutable.
 *
 * <pre>{@code
 * emulator.inject(YtFault.loseReply().skip(2).times(1));
 * emulator.inject(YtFault.refuse(1700).withProbability(0.3, 42));
 * emulator.inject(YtFault.hang().on("get"));
 * }</pre>
 *
 * <p>By default a fault hits every request that commits: {@code commit_transaction} of a tablet or
 * a master transaction, and {@code insert_rows} or {@code delete_rows} outside a transaction.
 * Faults are tried in the order of their injection, and a request suffers only the first that hits
 * it.
 *
 * <p>An RPC call has the name of the HTTP command that does the same. {@code ModifyRows} is {@code
 * insert_rows} in a transaction, or {@code delete_rows} if it only deletes. {@code
 * GetTableMountInfo} is {@code get_table_mount_info}, and {@code Discover} meets no fault. Over RPC
 * a closed connection also loses the replies to the other calls on it, although those calls still
 * run.
 */
public final class YtFault {
  private static final String INJECTED = "Injected fault";

  private final Fault fault;

  private YtFault(Fault fault) {
    this.fault = fault;
  }

  /**
   * Answers with an error and applies nothing. A commit's transaction is aborted.
   *
   * <p>The HTTP status is 503 for the codes 108 and 2100, 401 for 111 and 900, and otherwise 400.
   */
  public static YtFault refuse(int code) {
    return refuse(code, INJECTED);
  }

  /** Like {@link #refuse(int)}, with a message of your own. */
  public static YtFault refuse(int code, String message) {
    return of(new Effect.Refuse(error(code, message)));
  }

  /** Closes the connection and applies nothing. An open transaction stays open. */
  public static YtFault dropRequest() {
    return of(new Effect.Disconnect(false));
  }

  /** Applies the request, then closes the connection. */
  public static YtFault loseReply() {
    return of(new Effect.Disconnect(true));
  }

  /**
   * Holds the request until the fault is removed, and then applies it, even if the client has left
   * or has tried to abort: a commit that lands late.
   */
  public static YtFault hang() {
    return of(new Effect.Hang(false));
  }

  /** Applies the request, and holds back the reply until the fault is removed. */
  public static YtFault hangAfterApplying() {
    return of(new Effect.Hang(true));
  }

  /**
   * Answers with status 200 and half of the rows, and puts an error in the HTTP trailers. It hits
   * the commands that return rows, and can hit nothing else.
   *
   * <p>Over RPC the client gets the error alone.
   */
  public static YtFault failInTrailers(int code) {
    return of(new Effect.FailLate(error(code, INJECTED))).onReads();
  }

  /**
   * Answers with status 200 and half of the body, and then cuts the connection before the last
   * chunk. It hits the commands that return rows, and can hit nothing else.
   */
  public static YtFault breakStream() {
    return of(new Effect.BreakStream()).onReads();
  }

  /** Refuses commits that touch a tablet with 1703, as a tablet does when it is out of memory. */
  public static YtFault overloadTablet(String path, int tablet) {
    checkArgument(tablet >= 0, "tablet must not be negative, but is %s", tablet);
    return refuse(
            ErrorCode.ALL_WRITES_DISABLED.number(),
            "Tablet " + tablet + " of table " + path + " is overloaded, all writes disabled")
        .where(path, table -> table.changes().stream().anyMatch(row -> row.tablet() == tablet));
  }

  /**
   * Refuses commits that hold a matching row, without saying which. The predicate gets the key,
   * computed columns included, and the columns written, as in {@link YtEmulator#readTable}. An
   * overwrite writes every column.
   */
  public static YtFault refuseRow(String path, Predicate<Map<String, Object>> row, int code) {
    return refuse(code).where(path, table -> rowsOf(table).stream().anyMatch(row));
  }

  /** Hits these commands instead, inside a transaction or not. */
  public YtFault on(String... commands) {
    checkArgument(commands.length > 0, "on() needs at least one command");
    Set<Command> chosen = Arrays.stream(commands).map(this::command).collect(toImmutableSet());
    return new YtFault(new Fault(fault.effect(), chosen, fault.rows(), fault.schedule()));
  }

  /** Lets the first {@code n} matching requests pass. */
  public YtFault skip(int n) {
    checkArgument(n >= 0, "skip must not be negative, but is %s", n);
    Schedule old = fault.schedule();
    return with(new Schedule(n, old.times(), old.probability(), old.seed()));
  }

  /** Stops after {@code n} hits. By default a fault lasts until it is removed. */
  public YtFault times(int n) {
    checkArgument(n >= 0, "times must not be negative, but is %s", n);
    Schedule old = fault.schedule();
    return with(new Schedule(old.skip(), n, old.probability(), old.seed()));
  }

  /** Hits each matching request with probability {@code p}. A seed always draws the same. */
  public YtFault withProbability(double p, long seed) {
    checkArgument(p >= 0 && p <= 1, "probability must be from 0 to 1, but is %s", p);
    Schedule old = fault.schedule();
    return with(new Schedule(old.skip(), old.times(), p, seed));
  }

  Handle injectInto(FaultInjector injector) {
    return new Handle(injector, injector.inject(fault));
  }

  private static YtFault of(Effect effect) {
    return new YtFault(new Fault(effect, Set.of(), Optional.empty(), Schedule.ALWAYS));
  }

  private static YtError error(int code, String message) {
    return new YtError(code, message, Map.of(), List.of());
  }

  private static List<Map<String, Object>> rowsOf(TableChanges table) {
    return JavaValues.STORED.of(
        Rowset.of(
            table.table().schema(),
            Lists.transform(table.changes(), row -> row.values().toArray(Yson[]::new))));
  }

  private Command command(String name) {
    Command command =
        Command.find(name)
            .orElseThrow(() -> new IllegalArgumentException("The emulator has no command " + name));
    checkArgument(
        command.returnsRows() || !(fault.effect() instanceof Effect.FailLate),
        "%s returns no rows, so its reply has no trailers",
        name);
    checkArgument(
        command.returnsRows() || !(fault.effect() instanceof Effect.BreakStream),
        "%s returns no rows, so its reply is not a stream",
        name);
    return command;
  }

  private YtFault onReads() {
    return on(
        Arrays.stream(Command.values())
            .filter(Command::returnsRows)
            .map(Command::toString)
            .toArray(String[]::new));
  }

  private YtFault where(String path, Predicate<TableChanges> test) {
    Predicate<TableChanges> rows = table -> table.table().path().equals(path) && test.test(table);
    return new YtFault(
        new Fault(fault.effect(), fault.commands(), Optional.of(rows), fault.schedule()));
  }

  private YtFault with(Schedule schedule) {
    return new YtFault(new Fault(fault.effect(), fault.commands(), fault.rows(), schedule));
  }

  /** An injected fault. */
  public static final class Handle implements AutoCloseable {
    private final FaultInjector injector;
    private final InjectedFault fault;

    private Handle(FaultInjector injector, InjectedFault fault) {
      this.injector = injector;
      this.fault = fault;
    }

    /** Returns the number of requests hit so far. One that hangs counts once it is held. */
    public int hits() {
      return fault.hits();
    }

    /**
     * Waits until at least {@code n} requests have been hit.
     *
     * @throws IllegalStateException on a timeout or an interrupt
     */
    public void awaitHits(int n, Duration timeout) {
      try {
        if (!fault.awaitHits(n, timeout)) {
          throw new IllegalStateException(
              "Expected " + n + " hits within " + timeout + ", but got " + hits());
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IllegalStateException("Interrupted while waiting for " + n + " hits", e);
      }
    }

    /** Removes the fault, and releases the requests that it holds. */
    @Override
    public void close() {
      injector.remove(fault);
    }
  }
}
