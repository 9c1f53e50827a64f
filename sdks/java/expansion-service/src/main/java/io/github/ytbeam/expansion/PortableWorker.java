package io.github.ytbeam.expansion;

import io.github.ytbeam.frontend.FrontEnd;
import org.apache.beam.sdk.harness.JvmInitializer;
import org.apache.beam.sdk.options.PipelineOptions;

/** Tells a worker that runs this jar that its steps come from YAML or Python. */
public final class PortableWorker implements JvmInitializer {
  @Override
  public void beforeProcessing(PipelineOptions options) {
    FrontEnd.makeWorkersPortable();
  }
}
