package io.github.ytbeam.client.rpc;

import com.google.common.base.Ticker;
import io.github.ytbeam.client.Administration;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.ClientConfig;
import io.github.ytbeam.client.Queues;
import io.github.ytbeam.client.StaticTables;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.client.Timestamps;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.client.access.Credentials;
import io.github.ytbeam.client.http.HttpYtClient;
import io.github.ytbeam.messages.LookupRowsRequest;
import io.github.ytbeam.messages.SelectRowsRequest;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.vendor.protobuf.ByteString;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A client that sends rows to the RPC proxies, and asks the HTTP proxies for all else. */
public final class RpcYtClient implements YtClient {
  private final ClientConfig config;
  private final HttpYtClient http;
  private final RpcProxies proxies;
  private final CallSender sender;
  private final RowCalls rows;

  public RpcYtClient(ClientConfig config, RpcConfig rpc) {
    this(config, rpc, Ticker.systemTicker());
  }

  /** Takes the clock by which lists of proxies and schemas expire. */
  public RpcYtClient(ClientConfig config, RpcConfig rpc, Ticker ticker) {
    this.config = config;
    this.http = new HttpYtClient(config, ticker);
    this.proxies = new RpcProxies(config, rpc, http, ticker);
    this.sender = new CallSender(proxies, new Credentials(config.token()), rpc.codec());
    this.rows = new RowCalls(new Layouts(sender, config.metadataTimeout(), ticker));
  }

  @Override
  public Map<String, Yson> getAttributes(String path, List<String> names)
      throws YtException, InterruptedException {
    return http.getAttributes(path, names);
  }

  @Override
  public Map<String, Yson> getCachedAttributes(String path, List<String> names, Duration maxAge)
      throws YtException, InterruptedException {
    return http.getCachedAttributes(path, names, maxAge);
  }

  @Override
  public void set(String path, Yson value) throws YtException, InterruptedException {
    http.set(path, value);
  }

  @Override
  public void createTable(String path, Map<String, Yson> attributes)
      throws YtException, InterruptedException {
    http.createTable(path, attributes);
  }

  @Override
  public void mountTable(String path) throws YtException, InterruptedException {
    http.mountTable(path);
  }

  @Override
  public TabletTransaction startTransaction(Atomicity atomicity)
      throws YtException, InterruptedException {
    return new RpcTransaction(sender, rows, config, atomicity);
  }

  @Override
  public List<Optional<Yson>> lookupRows(String path, List<Yson> keys, List<String> columns)
      throws YtException, InterruptedException {
    Call lookup = rows.lookup(path, keys, LookupRowsRequest.newBuilder().addAllColumns(columns));
    return RowCalls.found(sender.send(lookup, config.requestTimeout()), keys);
  }

  @Override
  public List<Yson> selectRows(String query, Map<String, Yson> placeholders, long timestamp)
      throws YtException, InterruptedException {
    SelectRowsRequest.Builder request =
        SelectRowsRequest.newBuilder()
            .setQuery(query)
            .setPlaceholderValues(ByteString.copyFrom(YsonBinary.write(Yson.of(placeholders))))
            .setFailOnIncompleteResult(true)
            .setAllowFullScan(true);
    if (timestamp != Timestamps.LATEST) {
      request.setTimestamp(timestamp);
    }
    return sender
        .send(Call.of("SelectRows", request), config.requestTimeout())
        .as(Replies::rowsOf)
        .stream()
        .map(row -> row.orElse(Yson.entity()))
        .toList();
  }

  @Override
  public long generateTimestamp() throws YtException, InterruptedException {
    return http.generateTimestamp();
  }

  @Override
  public Administration administration() {
    return http.administration();
  }

  @Override
  public StaticTables staticTables() {
    return http.staticTables();
  }

  @Override
  public Queues queues() {
    return http.queues();
  }

  @Override
  public void close() {
    proxies.close();
    http.close();
  }
}
