package io.github.ytbeam.dynamic.write;

import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.batch.DeadLetters;
import io.github.ytbeam.metrics.MetricCatalog;
import io.github.ytbeam.protocol.error.YtError;
import java.util.function.Function;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;

/** Counts and describes bad rows, or fails the job if there is no handler for them. */
@Internal
public record BadRecords(WriteSpec spec, WriteMetrics metrics) {

  /** Reports an element that was refused before it was sent. */
  public BadRecord ofElement(BadRowException reason, Function<DeadLetters, BadRecord> describe)
      throws BadRowException {
    admit(reason);
    return describe.apply(new DeadLetters(spec.runnerLimits()));
  }

  /** Reports a row that the server refused. By now the element itself is gone. */
  public BadRecord ofChange(Change change, YtError error) throws BadRowException {
    BadRowException reason = reasonFor(change, error);
    admit(reason);
    return new DeadLetters(spec.runnerLimits())
        .ofChange(
            change,
            BadRowException.describe(
                spec.target().nameOf(change.table()), refused(change) + error.describeWithValues()),
            reason);
  }

  /** Throws if there is no error handler, as {@link #ofChange} would, but counts nothing. */
  public void checkHandled(Change change, YtError error, String run) throws BadRowException {
    if (!spec.handlesBadRows()) {
      throw new BadRowException(
          spec.target().nameOf(change.table()),
          "in run " + run + ", " + refused(change) + error,
          null);
    }
  }

  private BadRowException reasonFor(Change change, YtError error) {
    return new BadRowException(spec.target().nameOf(change.table()), refused(change) + error, null);
  }

  private static String refused(Change change) {
    return "its " + change.mode() + " was refused: ";
  }

  private void admit(BadRowException reason) throws BadRowException {
    if (!spec.handlesBadRows()) {
      throw reason;
    }
    metrics.count(MetricCatalog.ROWS_REJECTED, 1);
  }
}
