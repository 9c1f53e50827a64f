package io.github.ytbeam.it.driver;

import com.google.common.collect.Maps;
import io.github.ytbeam.it.harness.Python;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.protocol.yson.YsonText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** YTsaurus's C++ driver, in a process of its own that runs {@code python/rpc_driver.py}. */
final class OfficialDriver implements AutoCloseable {
  /** The driver reported an error. */
  static final class Failure extends IOException {
    private static final long serialVersionUID = 1L;

    Failure(String message) {
      super(message);
    }
  }

  private final Path errors;
  private final Process process;

  private OfficialDriver(Path home, String config) throws IOException {
    errors = Files.createTempFile(home, "driver", ".log");
    process = Python.script(home, "rpc_driver.py").redirectError(errors.toFile()).start();
    send(YsonParser.parse(config).with("token", Yson.of(Tables.TOKEN)));
  }

  /** Starts a driver for one RPC proxy, with further entries of its configuration. */
  static OfficialDriver at(Path home, String proxy, String options) throws IOException {
    return new OfficialDriver(
        home,
        """
        {driver_config={
          connection_type=rpc;api_version=4;proxy_addresses=["%s"];enable_proxy_discovery=%%false;%s}}
        """
            .formatted(proxy, options));
  }

  /** Starts a driver that asks an HTTP proxy for the RPC proxies. */
  static OfficialDriver discovering(Path home, String address) throws IOException {
    return new OfficialDriver(home, "{proxy={url=\"%s\"}}".formatted(address));
  }

  /** Calls a method of the Python client, with keyword arguments as the entries of a YSON map. */
  Yson call(String method, String options, Yson... arguments) throws IOException {
    return ask(
        Map.of(
            "method", Yson.of(method),
            "arguments", Yson.of(List.of(arguments)),
            "options", YsonParser.parse("{" + options + "}")));
  }

  /** Hands a request to the driver itself, and returns the command's output. */
  byte[] execute(HttpRequest request) throws IOException {
    return ask(Map.of(
            "command", Yson.of(request.command()),
            "parameters", Yson.of(request.parameters()),
            "formats", Yson.of(Maps.transformValues(request.formats(), Yson::of)),
            "body", request.body()))
        .asBytes();
  }

  /** Kills the process, since this version of the driver can hang as it shuts down. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private Yson ask(Map<String, Yson> call) throws IOException {
    send(Yson.of(call));
    CompletableFuture<Void> watchdog = new CompletableFuture<>();
    watchdog
        .orTimeout(30, TimeUnit.SECONDS)
        .exceptionally(
            late -> {
              process.destroyForcibly();
              return null;
            });
    String line = process.inputReader().readLine();
    watchdog.complete(null);
    if (line == null) {
      throw new AssertionError("The driver died or gave no answer: " + Files.readString(errors));
    }
    Yson answer = YsonParser.parse(line);
    if (answer.asMap().containsKey("error")) {
      throw new Failure(answer.get("error").asString());
    }
    return answer.get("result");
  }

  private void send(Yson line) throws IOException {
    process.outputWriter().append(YsonText.write(line)).append('\n').flush();
  }
}
