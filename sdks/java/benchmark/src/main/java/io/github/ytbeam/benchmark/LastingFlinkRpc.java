package io.github.ytbeam.benchmark;

import com.google.common.base.Suppliers;
import com.google.common.reflect.Reflection;
import java.util.function.Supplier;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.apache.flink.runtime.rpc.RpcSystemLoader;
import org.apache.flink.runtime.rpc.pekko.PekkoRpcSystemLoader;

/**
 * Loads Flink's RPC library once for all the benchmark's jobs. Flink would load its classes anew
 * for each job, and the JIT compiler would never be quiet.
 */
public final class LastingFlinkRpc implements RpcSystemLoader {
  private static final Supplier<RpcSystem> LIBRARY = Suppliers.memoize(LastingFlinkRpc::load);

  /** Flink takes the lowest number, and its own loader has 0. Other commands are left with that. */
  @Override
  public int getLoadPriority() {
    return System.getProperty("ytbeam.benchmark") == null ? 1 : -1;
  }

  @Override
  public RpcSystem loadRpcSystem(Configuration configuration) {
    return Reflection.newProxy(
        RpcSystem.class,
        (proxy, method, arguments) ->
            method.getName().equals("close") ? null : method.invoke(LIBRARY.get(), arguments));
  }

  private static RpcSystem load() {
    RpcSystem library = new PekkoRpcSystemLoader().loadRpcSystem(new Configuration());
    Runtime.getRuntime().addShutdownHook(new Thread(library::close));
    return library;
  }
}
