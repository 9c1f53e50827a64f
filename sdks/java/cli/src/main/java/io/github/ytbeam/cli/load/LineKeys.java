package io.github.ytbeam.cli.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.RowEncoder;
import io.github.ytbeam.protocol.key.KeyOrder;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gives equal keys to exactly the lines whose order matters: those of one row and, if there are
 * versions, of one version. It uses the sink's own encoder, so the two agree on which lines are bad
 * and which values are equal.
 */
final class LineKeys {
  /** What a worker needs to make the keys. The schema is text YSON, which is serializable. */
  record Spec(String table, String ysonSchema, LineRules rules) implements Serializable {
    TableSchema schema() {
      return TableSchema.parse(YsonParser.parse(ysonSchema));
    }
  }

  private final LineRules rules;
  private final TableSchema schema;
  private final RowEncoder encoder;

  LineKeys(Spec spec) {
    rules = spec.rules();
    schema = spec.schema();
    encoder = new RowEncoder(spec.table(), schema, rules.roles());
  }

  /** A key, and whether the lines under it are deletes that must be kept apart from the writes. */
  record Key(String row, boolean setApart) {}

  Key of(Line line) throws BadRowException {
    YtMutation mutation = rules.toMutation().apply(line);
    @Nullable Yson[] values = encoder.encode(mutation).values();
    return new Key(
        join(name -> requireNonNull(values[schema.indexOf(name)])),
        rules.firstWriteWins() && mutation.getMode() == YtWriteMode.DELETE);
  }

  /** Returns the key of a row as the sink sent it. */
  String ofSent(Yson row) {
    return join(name -> row.getOrDefault(name, Yson.entity()));
  }

  private String join(Function<String, Yson> valueOf) {
    List<Yson> key = new ArrayList<>();
    for (Column column : schema.keyColumns()) {
      if (!column.isComputed()) {
        key.add(valueOf.apply(column.name()));
      }
    }
    if (rules.versionColumn() != null) {
      key.add(valueOf.apply(rules.versionColumn()));
    }
    // In this charset each byte is one character.
    return new String(YsonBinary.write(KeyOrder.canonical(Yson.of(key))), ISO_8859_1);
  }
}
