package io.github.ytbeam.emulator.proxy;

import io.github.ytbeam.emulator.driver.Command;
import io.github.ytbeam.emulator.driver.Driver;
import io.github.ytbeam.emulator.driver.Parameters;
import io.github.ytbeam.emulator.fault.FaultInjector;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * What the proxies of one cluster have in common.
 *
 * @param token the token that clients must send, if there is one
 * @param drivers makes a driver for each proxy
 */
public record ProxyContext(
    @Nullable String token,
    @Nullable SSLContext tls,
    Supplier<Driver> drivers,
    FaultInjector faults,
    Networks networks,
    RequestLog log) {

  /** Takes note of each command that a proxy receives. */
  public interface RequestLog {
    void add(Command command, String proxy, Parameters parameters);
  }
}
