package io.github.ytbeam.client.http;

import io.github.ytbeam.client.Administration;
import io.github.ytbeam.client.ProxyAddress;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.List;

/** The calls about users, proxies and the set-up of tables, over HTTP. */
record HttpAdministration(CallSender sender) implements Administration {
  @Override
  public String currentUser() throws YtException, InterruptedException {
    try {
      return sender.send(Call.of(Command.WHOAMI)).json(reply -> reply.get("login").asString());
    } catch (YtException e) {
      // A front may pass on nothing but the API.
      if (!e.error().contains(ErrorCode.PROTOCOL_ERROR)
          && !e.error().contains(ErrorCode.AUTHORIZATION_ERROR)) {
        throw e;
      }
      return sender
          .send(Call.of(Command.GET_CURRENT_USER))
          .node(reply -> reply.get("user").asString());
    }
  }

  @Override
  public List<ProxyAddress> listHttpProxies() throws YtException, InterruptedException {
    return sender.listProxies();
  }

  @Override
  public void unmountTable(String path) throws YtException, InterruptedException {
    sender.send(Call.about(Command.UNMOUNT_TABLE, path)).checkAcknowledged();
  }

  @Override
  public void alterTable(String path, Yson schema) throws YtException, InterruptedException {
    sender.send(Call.about(Command.ALTER_TABLE, path).with("schema", schema)).checkAcknowledged();
  }

  @Override
  public void createConsumer(String path) throws YtException, InterruptedException {
    sender
        .send(Call.about(Command.CREATE, path).with("type", Yson.of("queue_consumer")))
        .checkAcknowledged();
  }

  @Override
  public void registerConsumer(String consumer, String queue)
      throws YtException, InterruptedException {
    sender
        .send(
            Call.aboutConsumer(Command.REGISTER_QUEUE_CONSUMER, consumer, queue)
                .with("vital", Yson.of(false)))
        .checkAcknowledged();
  }

  @Override
  public void unregisterConsumer(String consumer, String queue)
      throws YtException, InterruptedException {
    sender
        .send(Call.aboutConsumer(Command.UNREGISTER_QUEUE_CONSUMER, consumer, queue))
        .checkAcknowledged();
  }
}
