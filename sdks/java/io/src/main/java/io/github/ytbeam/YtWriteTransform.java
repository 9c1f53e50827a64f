package io.github.ytbeam;

import static java.util.Objects.requireNonNull;

import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.values.POutput;
import org.jspecify.annotations.Nullable;

/** The options that every sink has. */
public abstract class YtWriteTransform<
        T, ResultT extends POutput, SelfT extends YtWriteTransform<T, ResultT, SelfT>>
    extends YtElementTransform<T, ResultT, SelfT> {

  @Nullable ErrorHandler<BadRecord, ?> errorHandler;

  protected YtWriteTransform() {}

  /**
   * Sends bad rows to a handler, in the global window, and still writes the other rows. By default
   * a bad row fails the job. Close the handler before running the pipeline.
   */
  public SelfT withErrorHandler(ErrorHandler<BadRecord, ?> handler) {
    return with(copy -> copy.errorHandler = requireNonNull(handler, "errorHandler"));
  }

  @Override
  public void populateDisplayData(DisplayData.Builder builder) {
    super.populateDisplayData(builder);
    builder.add(DisplayData.item("errorHandler", errorHandler != null));
  }
}
