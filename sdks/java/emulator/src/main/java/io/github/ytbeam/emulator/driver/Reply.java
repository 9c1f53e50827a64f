package io.github.ytbeam.emulator.driver;

import com.google.common.collect.Lists;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.schema.DecimalText;
import io.github.ytbeam.emulator.schema.Rowset;
import io.github.ytbeam.emulator.store.Table;
import io.github.ytbeam.emulator.store.Transaction;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.schema.ColumnType.Member;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.List;
import java.util.Map;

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

  /** A stream of rows, with the response parameters that go before it. */
  sealed interface Tabular extends Reply {
    List<Yson> items();

    List<Member> columns();

    Map<String, Yson> parameters();

    @Override
    default byte[] encode(Format format) {
      return encode(items(), format);
    }

    /** Encodes some of the items. */
    default byte[] encode(List<Yson> some, Format format) {
      return format.writeRows(
          format.hasTextDecimals()
              ? Lists.transform(some, row -> DecimalText.inRow(columns(), row))
              : some);
    }
  }

  /** Rows of a dynamic table. */
  record Rows(Rowset rowset, Map<String, Yson> parameters) implements Tabular {
    @Override
    public List<Yson> items() {
      return rowset.toYson();
    }

    @Override
    public List<Member> columns() {
      return rowset.columns();
    }
  }

  /** Rows of a whole table, and any entities with control attributes between them. */
  record Items(List<Yson> items, List<Member> columns, Map<String, Yson> parameters)
      implements Tabular {}

  /** The first half of a stream, and then an error. */
  record Failed(Tabular whole, YtError error) implements Tabular {
    @Override
    public List<Yson> items() {
      return whole.items().subList(0, whole.items().size() / 2);
    }

    @Override
    public Map<String, Yson> parameters() {
      return whole.parameters();
    }

    @Override
    public List<Member> columns() {
      return whole.columns();
    }
  }

  /** A stream whose connection is to be cut halfway. */
  record Broken(Tabular whole) implements Tabular {
    @Override
    public List<Yson> items() {
      return whole.items();
    }

    @Override
    public Map<String, Yson> parameters() {
      return whole.parameters();
    }

    @Override
    public List<Member> columns() {
      return whole.columns();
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
