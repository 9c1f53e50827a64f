package io.github.ytbeam.dynamic.write;

import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.dynamic.table.DynamicTable;
import io.github.ytbeam.dynamic.table.Replica;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.annotations.Internal;

/** Finds the reasons why a table cannot take a write, or cannot keep its guarantee. */
@Internal
public final class TableCheck {
  private TableCheck() {}

  /** Returns each reason, with its remedy, why the table is unfit however long the write waits. */
  public static List<String> obstacles(WriteSpec spec, DynamicTable table) {
    List<String> problems = obstacles(spec, table.atomicity());
    problems.addAll(spec.target().kind().problemsWith(table));
    if (table.kind() == DynamicTable.Kind.REPLICA) {
      problems.add("The table is a replica; write to its replicated table instead");
    }
    if (table.kind() == DynamicTable.Kind.CHAOS_REPLICA && spec.versions() != null) {
      problems.add(
          "The table is a replica, whose versions may lag; write to its chaos table instead");
    }
    String definition = spec.target().definition();
    if (definition != null) {
      List<String> key = table.schema().keyColumns().stream().map(Column::name).toList();
      for (Column wanted :
          TableSchema.parse(YsonParser.parse(definition).get("schema")).keyColumns()) {
        if (!wanted.isComputed() && !key.contains(wanted.name())) {
          problems.add(
              "The table exists with the key "
                  + key
                  + ", so rows that differ only in \""
                  + wanted.name()
                  + "\" would replace each other; correct the path or "
                  + OptionName.CREATE_IF_NEEDED.inAnyFrontEnd());
        }
      }
    }
    return problems;
  }

  /** Returns why a table's atomicity is too weak for the write, with the remedy. */
  public static List<String> obstacles(WriteSpec spec, Atomicity atomicity) {
    List<String> problems = new ArrayList<>();
    boolean versioned = spec.versions() != null;
    if (atomicity == Atomicity.NONE && (spec.isExactlyOnce() || versioned)) {
      problems.add(
          "The table has atomicity=none, so it has no conflict checks for "
              + (versioned ? OptionName.VERSION_COLUMN.inAnyFrontEnd() : "EXACTLY_ONCE")
              + "; set atomicity=full, which an existing table takes only while unmounted");
    }
    return problems;
  }

  /** Reports that versions lack a synchronous replica. That can pass, as replicas change modes. */
  public static Optional<String> missingReplica(WriteSpec spec, DynamicTable table) {
    return spec.versions() != null
            && table.hasReplicas()
            && table.replicas().stream().noneMatch(TableCheck::checksConflicts)
        ? Optional.of(
            "Versions are read and their conflicts checked on a synchronous replica, and the table has"
                + " none; enable a data replica and set its mode to sync")
        : Optional.empty();
  }

  /** Returns why the table would refuse every write as it stands, with the remedy. */
  public static Optional<String> refusal(WriteSpec spec, DynamicTable table, String path) {
    if (table.kind() == DynamicTable.Kind.REPLICATED
        && spec.options().requireSyncReplica()
        && !table.replicas().isEmpty()
        && table.replicas().stream().noneMatch(replica -> replica.enabled() && replica.sync())) {
      return Optional.of(
          "The table has no synchronous replica; enable one and set its mode to sync, or use "
              + OptionName.NO_SYNC_REPLICA.inAnyFrontEnd());
    }
    return switch (table.tabletState()) {
      case "unmounted" -> Optional.of("The table is unmounted; run: yt mount-table " + path);
      case "frozen" -> Optional.of("The table is frozen; run: yt unfreeze-table " + path);
      default -> Optional.empty(); // Other states pass by themselves, and workers wait for that.
    };
  }

  private static boolean checksConflicts(Replica replica) {
    return replica.enabled() && replica.sync() && replica.holdsData();
  }
}
