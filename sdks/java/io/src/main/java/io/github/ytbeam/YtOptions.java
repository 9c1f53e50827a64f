package io.github.ytbeam;

import org.apache.beam.sdk.options.Default;
import org.apache.beam.sdk.options.Description;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/** Pipeline options for what a transform's {@link YtConnection} leaves unsaid. */
public interface YtOptions extends PipelineOptions {
  @Description(
      "The YTsaurus cluster's address, as [http[s]://]host[:port]. The default is the launcher's"
          + " YT_PROXY environment variable.")
  @Nullable String getYtProxy();

  void setYtProxy(@Nullable String address);

  @Description(
      "The kind of proxy that rows go to, HTTP or RPC, unless the connection has its own setting.")
  @Default.Enum("HTTP")
  YtTransport getYtTransport();

  void setYtTransport(YtTransport transport);
}
