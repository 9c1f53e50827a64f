package io.github.ytbeam.statictable.write;

import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** The latest runs that have committed to a table, oldest first. It is stored on the table. */
record Runs(List<Runs.Run> runs) {
  static final String ATTRIBUTE = "ytbeam_runs";

  // A run is forgotten once this many others have committed while it was restarting.
  private static final int KEPT = 256;

  record Run(String id, long rows) {}

  static Runs parse(Optional<Yson> attribute) {
    return new Runs(
        attribute.stream()
            .flatMap(stored -> Versioned.read(stored, ATTRIBUTE).get("runs").asList().stream())
            .map(run -> new Run(run.get("id").asString(), run.get("rows").asLong()))
            .toList());
  }

  OptionalLong rowsOf(String id) {
    return runs.stream().filter(run -> run.id().equals(id)).mapToLong(Run::rows).findFirst();
  }

  Runs plus(String id, long rows) {
    List<Run> kept =
        new ArrayList<>(runs.subList(Math.max(0, runs.size() + 1 - KEPT), runs.size()));
    kept.add(new Run(id, rows));
    return new Runs(kept);
  }

  Yson toYson() {
    return Versioned.EMPTY.with(
        "runs",
        Yson.of(
            runs.stream()
                .map(
                    run ->
                        Yson.of(ImmutableMap.of("id", Yson.of(run.id), "rows", Yson.of(run.rows))))
                .toList()));
  }
}
