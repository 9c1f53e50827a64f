package io.github.ytbeam.emulator;

/** A command that a proxy received, whatever became of it. It holds no token and no rows. */
public final class YtRequestRecord {
  private final String command;
  private final String proxy;
  private final String parameters;

  YtRequestRecord(String command, String proxy, String parameters) {
    this.command = command;
    this.proxy = proxy;
    this.parameters = parameters;
  }

  /** Returns the command's name, such as {@code insert_rows}. */
  public String command() {
    return command;
  }

  /**
   * Returns the address of the proxy, as in {@link YtEmulator#address} or {@link
   * YtEmulator#rpcProxyAddresses}.
   */
  public String proxy() {
    return proxy;
  }

  /** Returns the parameters as text YSON, such as {@code {"path"="//tmp/t";"update"=%true}}. */
  public String parameters() {
    return parameters;
  }

  @Override
  public String toString() {
    return command + " " + parameters + " at " + proxy;
  }
}
