package io.github.ytbeam.statictable.write;

import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.stored.Versioned;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The latest runs that have committed to a table, oldest first. It is stored on the table. */
record Runs(List<Runs.Run> runs) {
  static final String ATTRIBUTE = "ytbeam_runs";

  // A run is forgotten once this many others have committed while it was restarting.
  private static final int KEPT = 256;

  record Run(String id, Total total) {}

  static Runs parse(Optional<Yson> attribute) {
    return new Runs(
        attribute.stream()
            .flatMap(stored -> Versioned.read(stored, ATTRIBUTE).get("runs").asList().stream())
            .map(run -> new Run(run.get("id").asString(), Total.parse(run)))
            .toList());
  }

  Optional<Total> totalOf(String id) {
    return runs.stream().filter(run -> run.id().equals(id)).map(Run::total).findFirst();
  }

  Runs plus(String id, Total total) {
    List<Run> kept =
        new ArrayList<>(runs.subList(Math.max(0, runs.size() + 1 - KEPT), runs.size()));
    kept.add(new Run(id, total));
    return new Runs(kept);
  }

  Yson toYson() {
    return Versioned.EMPTY.with(
        "runs",
        Yson.of(runs.stream().map(run -> run.total.toYson().with("id", Yson.of(run.id))).toList()));
  }
}
