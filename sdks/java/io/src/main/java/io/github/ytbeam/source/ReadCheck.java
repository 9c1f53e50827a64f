package io.github.ytbeam.source;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.github.ytbeam.connection.Launch;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.retry.RetriesExhaustedException;
import io.github.ytbeam.retry.StageMetrics;
import io.github.ytbeam.rows.FieldTypes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.beam.sdk.schemas.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Works out the schema of a read's rows at launch, and lists the mistakes in its set-up.
 *
 * @param validation whether the launcher may ask the cluster
 */
public record ReadCheck(Projection projection, FieldTypes types, boolean validation) {
  private static final Launch.Purpose READING =
      new Launch.Purpose(
          "check the path", "read", "The cluster refused to describe or read the table");

  /** What one kind of read needs of its tables. */
  public interface Inspection<C> {
    /**
     * Returns the columns that the user may choose from, and adds what is wrong to a list. Null
     * leaves them to the user's schema.
     */
    @Nullable TableSchema run(List<C> tables, List<String> problems)
        throws IOException, InterruptedException;
  }

  /**
   * The schema of a read's rows.
   *
   * @param columns those that it was chosen from or checked against; null if none were seen
   */
  public record Found(Schema schema, @Nullable TableSchema columns) {}

  public <D, C extends SourceClient<D>> Schema schemaOf(
      List<Source> sources, BiFunction<Source, StageMetrics, C> opener, Inspection<C> inspection) {
    return run(sources, opener, inspection).schema();
  }

  public <D, C extends SourceClient<D>> Found run(
      List<Source> sources, BiFunction<Source, StageMetrics, C> opener, Inspection<C> inspection) {
    Schema given = projection.schema();
    checkArgument(
        given == null || (projection.columns().isEmpty() && projection.textColumns().isEmpty()),
        "withSchema() names the columns and their types, so drop withColumns() and withTextColumns()");
    if (!validation) {
      checkArgument(
          given != null,
          "withoutValidation() needs withSchema(), since only the cluster knows the columns");
      return new Found(requireNonNull(given), null);
    }
    String paths = sources.stream().map(Source::path).collect(joining(", "));
    List<String> problems = new ArrayList<>();
    List<C> clients = new ArrayList<>();
    Source asked = sources.get(0);
    try {
      for (Source source : sources) {
        asked = source;
        C client = opener.apply(source.withRetries(Launch.BRIEFLY), new StageMetrics());
        clients.add(client);
        checkArgument(
            !client.isUnmounted(client.describe()),
            "Cannot read %s on %s: The table is unmounted; mount it with: yt mount-table",
            source.path(),
            source.cluster().address());
      }
      TableSchema columns = inspection.run(clients, problems);
      Schema schema = given;
      if (columns != null) {
        schema = projection.schemaFor(columns, types, problems);
        new RowReader(paths, columns, schema, problems);
      }
      if (problems.isEmpty()) {
        return new Found(requireNonNull(schema), columns);
      }
    } catch (RetriesExhaustedException e) {
      problems.add(Launch.explain(e.latest(), asked.cluster(), READING));
    } catch (IOException e) {
      problems.add(String.valueOf(e.getMessage()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while checking " + paths, e);
    } finally {
      clients.forEach(SourceClient::close);
    }
    throw new IllegalArgumentException(
        "Cannot read " + paths + " on " + asked.cluster().address() + Launch.list(problems));
  }
}
