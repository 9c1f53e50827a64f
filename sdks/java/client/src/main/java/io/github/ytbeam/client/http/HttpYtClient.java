package io.github.ytbeam.client.http;

import com.google.common.base.Ticker;
import io.github.ytbeam.client.Administration;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.ClientConfig;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.client.Queues;
import io.github.ytbeam.client.StaticTables;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A client over the HTTP proxies. */
public final class HttpYtClient implements YtClient {
  private final CallSender sender;

  public HttpYtClient(ClientConfig config) {
    this(config, Ticker.systemTicker());
  }

  /** Takes the clock by which lists of proxies expire. */
  public HttpYtClient(ClientConfig config, Ticker ticker) {
    sender = new CallSender(config, ticker);
  }

  @Override
  public Map<String, Yson> getAttributes(String path, List<String> names)
      throws YtException, InterruptedException {
    return sender.send(Call.getAttributes(path, names)).node(reply -> reply.get("value").asMap());
  }

  @Override
  public Map<String, Yson> getCachedAttributes(String path, List<String> names, Duration maxAge)
      throws YtException, InterruptedException {
    return sender
        .send(Call.getAttributes(path, names).cachedFor(maxAge))
        .node(reply -> reply.get("value").asMap());
  }

  @Override
  public void set(String path, Yson value) throws YtException, InterruptedException {
    sender.send(Call.set(path, value)).checkAcknowledged();
  }

  @Override
  public void createTable(String path, Map<String, Yson> attributes)
      throws YtException, InterruptedException {
    sender.send(Call.createTable(path, attributes)).checkAcknowledged();
  }

  @Override
  public void mountTable(String path) throws YtException, InterruptedException {
    sender.send(Call.mountTable(path)).checkAcknowledged();
  }

  /** Returns the {@code host:port} of each RPC proxy that has a role, on one network. */
  public List<String> listRpcProxies(String role, String network)
      throws YtException, InterruptedException {
    return sender
        .send(Call.discoverProxies(role, network))
        .node(reply -> reply.get("proxies").asList().stream().map(Yson::asString).toList());
  }

  @Override
  public TabletTransaction startTransaction(Atomicity atomicity)
      throws YtException, InterruptedException {
    return new HttpTransaction(sender, atomicity);
  }

  @Override
  public void tryTransaction() throws YtException, InterruptedException {
    try (HttpTransaction transaction = new HttpTransaction(sender, Atomicity.FULL)) {
      transaction.ping();
    }
  }

  @Override
  public void commitInOneRequest(List<Modification> modifications, Atomicity atomicity)
      throws YtException, InterruptedException {
    if (modifications.size() == 1) {
      sender.send(Call.modify(modifications.get(0)).withAtomicity(atomicity)).checkAcknowledged();
    } else {
      commit(modifications, atomicity);
    }
  }

  @Override
  public List<Optional<Yson>> lookupRows(String path, List<Yson> keys, List<String> columns)
      throws YtException, InterruptedException {
    return sender.send(Call.lookup(path, keys).onlyColumns(columns)).rowsOfKeys(keys.size());
  }

  @Override
  public List<Yson> selectRows(String query, Map<String, Yson> placeholders, long timestamp)
      throws YtException, InterruptedException {
    return sender.send(Call.select(query, placeholders).at(timestamp)).rows();
  }

  @Override
  public long generateTimestamp() throws YtException, InterruptedException {
    return sender
        .send(Call.of(Command.GENERATE_TIMESTAMP))
        .node(reply -> reply.get("timestamp").asLong());
  }

  @Override
  public Administration administration() {
    return new HttpAdministration(sender);
  }

  @Override
  public StaticTables staticTables() {
    return new HttpStaticTables(sender, null);
  }

  @Override
  public Queues queues() {
    return new HttpQueues(sender);
  }

  @Override
  public void close() {
    sender.close();
  }
}
