package io.github.ytbeam.cli.load;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns the good lines of one key into lines that have the same effect in any order. */
record KeyMerger(LineRules rules, TableSchema schema) {
  private static final ImmutableSet<String> COMMUTATIVE =
      ImmutableSet.of("sum", "min", "max", "dict_sum");

  /** Takes the lines in the order of the input. If deletes go first, none may precede a write. */
  List<Line> merge(List<Line> lines) {
    if (lines.size() <= 1) {
      return lines;
    }
    List<Line> ordered = rules.firstWriteWins() ? Lists.reverse(lines) : lines;
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    Map<String, @Nullable Object> firsts = new HashMap<>();
    YtWriteMode mode = YtWriteMode.UPDATE;
    for (Line line : ordered) {
      YtMutation mutation = rules.toMutation().apply(line);
      if (mutation.getMode() != YtWriteMode.UPDATE) {
        fields.clear();
        mode = mutation.getMode();
      } else if (mode == YtWriteMode.DELETE) {
        // An update of a deleted row starts from nothing, and not from the delete's other fields.
        fields.clear();
        mode = YtWriteMode.OVERWRITE;
      }
      fields.putAll(mutation.getFields());
      if (mode != YtWriteMode.DELETE) {
        noteFirsts(line, mutation, firsts);
      }
    }
    Line last = Iterables.getLast(ordered);
    if (mode == YtWriteMode.DELETE) {
      return List.of(last);
    }
    fields.keySet().removeAll(rules.deltas());
    return withOwnDeltas(ordered, mode, fields, firsts);
  }

  /**
   * Keeps the last line and each that has deltas. All carry the final values of the other columns.
   */
  private List<Line> withOwnDeltas(
      List<Line> lines,
      YtWriteMode mode,
      Map<String, @Nullable Object> plain,
      Map<String, @Nullable Object> firsts) {
    List<Line> kept = new ArrayList<>();
    for (int i = rules.deltas().isEmpty() ? lines.size() - 1 : 0; i < lines.size(); i++) {
      Line line = lines.get(i);
      YtMutation own = rules.toMutation().apply(line);
      if (i == lines.size() - 1
          || !Collections.disjoint(own.getFields().keySet(), rules.deltas())) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>(plain);
        fields.putAll(Maps.filterKeys(own.getFields(), rules.deltas()::contains));
        fields.putAll(firsts);
        YtMutation merged =
            mode == YtWriteMode.UPDATE ? YtMutation.update(fields) : YtMutation.overwrite(fields);
        kept.add(merged.equals(own) ? line : line.standingFor(merged));
      }
    }
    return kept;
  }

  /** The aggregate "first" keeps whichever value arrives first, so all lines get the earliest. */
  private void noteFirsts(Line line, YtMutation mutation, Map<String, @Nullable Object> firsts) {
    for (String column : rules.deltas()) {
      Object delta = mutation.getFields().get(column);
      String aggregate = String.valueOf(schema.columns().get(schema.indexOf(column)).aggregate());
      if (delta == null || COMMUTATIVE.contains(aggregate)) {
        continue;
      }
      if (!aggregate.equals("first")) {
        throw new LoadException(
            "Line %s shares its key with another, and the aggregate %s of column \"%s\" may depend on their order, which a load cannot keep; load them one after the other"
                .formatted(line.place(), aggregate, column));
      }
      firsts.putIfAbsent(column, delta);
    }
  }
}
