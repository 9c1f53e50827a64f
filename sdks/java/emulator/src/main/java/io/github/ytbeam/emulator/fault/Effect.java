package io.github.ytbeam.emulator.fault;

import io.github.ytbeam.protocol.error.YtError;

/** What a fault does to a request. */
public sealed interface Effect {

  /** Applies nothing and answers with an error. A commit's transaction is aborted. */
  record Refuse(YtError error) implements Effect {}

  /** Sends only some of the rows, and then an error. */
  record FailLate(YtError error) implements Effect {}

  /** Sends only some of the bytes of the rows, and then closes the connection. */
  record BreakStream() implements Effect {}

  /** Closes the connection without an answer. */
  record Disconnect(boolean afterApplying) implements Effect {}

  /** Waits until the fault is removed, and then goes on. */
  record Hang(boolean afterApplying) implements Effect {}
}
