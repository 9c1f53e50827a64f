package io.github.ytbeam.emulator.driver;

import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.schema.Rowset;
import io.github.ytbeam.emulator.store.Table;
import io.github.ytbeam.emulator.store.Transaction;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.Map;
import java.util.Optional;

/** What a command answers. */
public sealed interface Reply {

  /** Returns the empty map, with which most commands report success. */
  static Reply done() {
    return new Value(Yson.of(Map.of()));
  }

  static Reply of(String key, Yson value) {
    return new Value(Yson.of(Map.of(key, value)));
  }

  byte[] encode(Format format);

  /** One node. */
  record Value(Yson node) implements Reply {
    @Override
    public byte[] encode(Format format) {
      return format.writeNode(node);
    }
  }

  /** Rows, and the error that cut them short if there was one. */
  record Rows(Rowset rowset, Optional<YtError> lateError) implements Reply {
    @Override
    public byte[] encode(Format format) {
      return format.writeRows(rowset.toYson());
    }
  }

  /** A table as it is now. */
  record MountInfo(Table table) implements Reply {
    @Override
    public byte[] encode(Format format) {
      throw Refusal.notImplemented("get_table_mount_info other than over RPC");
    }
  }

  /** A new transaction. */
  record Started(Transaction transaction) implements Reply {
    @Override
    public byte[] encode(Format format) {
      return Reply.of("transaction_id", Yson.of(transaction.id())).encode(format);
    }
  }

  /** No output at all, which is how {@code insert_rows} reports success. */
  record Nothing() implements Reply {
    @Override
    public byte[] encode(Format format) {
      return new byte[0];
    }
  }
}
