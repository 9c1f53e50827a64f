package io.github.ytbeam.cli.load;

import com.google.common.collect.Maps;
import io.github.ytbeam.launch.RunRegister;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.stored.Versioned;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * The run of an exactly-once load. A load is a series of jobs, each with a run id of its own, so
 * the sink cannot tell that it is unfinished. It says so itself, in an attribute of its table.
 *
 * @param named whether the user chose its id
 */
public record LoadRun(String id, boolean named) {
  private static final String ATTRIBUTE = "ytbeam_loads";
  private static final String UNFINISHED = "unfinished";

  private interface Change {
    Map<String, Yson> apply(Map<String, Yson> unfinished, RunRegister register)
        throws IOException, InterruptedException;
  }

  public static LoadRun of(Optional<String> givenId) {
    // Messages about a later job show the id with its suffix, and users copy from them.
    return new LoadRun(
        givenId.map(LoadRun::withoutJob).orElseGet(() -> UUID.randomUUID().toString()),
        givenId.isPresent());
  }

  String idOfJob(int job, MergeLines.Part part) {
    if (part == MergeLines.Part.UP_TO_LAST_DELETE) {
      return id + "#" + job + "-deletes";
    }
    return job == 0 ? id : id + "#" + job;
  }

  /**
   * Puts the load on record. An unnamed one fails if an earlier load has written rows and not
   * finished.
   */
  void begin(LoadedTable table) throws IOException, InterruptedException {

    Yson now = Yson.of(System.currentTimeMillis());
    update(
        table,
        (unfinished, register) -> {
          for (String earlier : unfinished.keySet()) {
            if (!named && register.mayHaveHad(run -> withoutJob(run).equals(earlier))) {
              throw new LoadException(describeUnfinished(earlier, table));
            }
          }
          return Yson.of(unfinished).with(id, now).asMap();
        });
  }

  void finish(LoadedTable table) throws IOException, InterruptedException {
    update(
        table, (unfinished, register) -> Maps.filterKeys(unfinished, other -> !other.equals(id)));
  }

  private static String describeUnfinished(String earlier, LoadedTable table) {
    return String.format(
        "The load %1$s of %2$s is unfinished, so a new one could count its lines twice. To finish"
            + " it, repeat it with --runId=%1$s. To give it up, reconcile its rows and run: yt"
            + " remove '%2$s/@%3$s/%4$s/%5$s'. To begin another load on purpose, give --runId a new"
            + " id",
        earlier, table.path(), ATTRIBUTE, UNFINISHED, RichPath.escape(earlier));
  }

  private void update(LoadedTable table, Change change) throws IOException, InterruptedException {
    table.ask(
        "record the load " + id,
        client ->
            client.updateAttribute(
                table.path(),
                ATTRIBUTE,
                stored -> {
                  Map<String, Yson> before =
                      stored
                          .map(value -> Versioned.read(value, ATTRIBUTE).get(UNFINISHED).asMap())
                          .orElse(Map.of());
                  Map<String, Yson> after =
                      change.apply(before, new RunRegister(client, table.path()));
                  return after.isEmpty()
                      ? Optional.empty()
                      : Optional.of(Versioned.EMPTY.with(UNFINISHED, Yson.of(after)));
                }));
  }

  private static String withoutJob(String runId) {
    return runId.replaceFirst("#\\d+(-deletes)?$", "");
  }
}
