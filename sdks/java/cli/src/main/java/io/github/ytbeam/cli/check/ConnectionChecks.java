package io.github.ytbeam.cli.check;

import static io.github.ytbeam.cli.connection.ConnectionOption.BEARER_TOKEN;
import static io.github.ytbeam.cli.connection.ConnectionOption.HTTP_NETWORK;
import static io.github.ytbeam.cli.connection.ConnectionOption.PROXY_DISCOVERY;
import static io.github.ytbeam.cli.connection.ConnectionOption.RPC_NETWORK;
import static io.github.ytbeam.cli.connection.ConnectionOption.TRANSPORT;
import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.github.ytbeam.YtTransport;
import io.github.ytbeam.cli.check.Report.Outcome;
import io.github.ytbeam.cli.connection.ConnectionOption;
import io.github.ytbeam.cli.connection.ConnectionSettings;
import io.github.ytbeam.client.ProxyAddress;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.protocol.error.ErrorClass;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Finds out how a cluster can be reached from here, and adds the options that this takes. */
final class ConnectionChecks {
  private static final int PROXIES_TO_TRY = 2;

  // A balancer can lead one transaction's requests to the same proxy by chance.
  private static final int TRANSACTIONS_TO_TRY = 5;

  private final Report report;
  private final Set<YtTransport> transports = EnumSet.noneOf(YtTransport.class);
  private ConnectionSettings settings;
  private boolean listedProxiesWork;

  ConnectionChecks(Report report, ConnectionSettings given) {
    this.report = report;
    this.settings = given;
  }

  /** Returns whether the cluster answers and takes the token. */
  boolean run() throws InterruptedException {
    if (!report.check("address and TLS", this::address) || !report.check("token", this::token)) {
      return false;
    }
    report.check("discovery", this::discovery);
    if (report.check("HTTP transactions", this::httpTransactions)) {
      transports.add(YtTransport.HTTP);
    }
    report.check("RPC", this::rpc);
    if (transports.size() == 1
        && (transports.contains(YtTransport.RPC) || settings.options().containsKey(TRANSPORT))) {
      settings = settings.with(TRANSPORT, Iterables.getOnlyElement(transports).name());
    }
    return true;
  }

  /** Returns the settings that work. Unreachable proxies are left out, since each costs a wait. */
  ConnectionSettings settings() {

    return listedProxiesWork || isOverRpc() ? settings : settings.with(PROXY_DISCOVERY, "false");
  }

  /** Returns the settings to print. A job over HTTP would warn of an unused option for RPC. */
  ConnectionSettings recommended() {
    ConnectionSettings working = settings();
    return isOverRpc()
        ? working
        : new ConnectionSettings(
            working.address(),
            Maps.filterKeys(
                working.options(),
                option -> option != RPC_NETWORK && option != ConnectionOption.UNENCRYPTED_RPC));
  }

  /** Returns the transports over which a transaction has passed. */
  Set<YtTransport> transports() {
    return transports;
  }

  private Outcome address() throws IOException, InterruptedException {
    Optional<YtError> failure = Session.failureOf(settings, ConnectionChecks::user);
    if (failure.isPresent() && !isAboutToken(failure.get())) {
      throw explained(failure.get());
    }
    ProxyAddress address = settings.address();
    return Outcome.ok(
        address
            + (address.tls()
                ? " answers, and its certificate is trusted"
                : " answers, in clear text"));
  }

  private Outcome token() throws IOException, InterruptedException {
    Optional<YtError> failure = Session.failureOf(settings, ConnectionChecks::user);
    if (failure.isPresent()) {
      ConnectionSettings bearer = settings.with(BEARER_TOKEN, ConnectionOption.ON);
      if (Session.failureOf(bearer, ConnectionChecks::user).isPresent()) {
        throw explained(failure.get());
      }
      settings = bearer;
    }
    try (Session session = new Session(settings)) {
      String text =
          "The cluster takes this client for the user \""
              + session.ask(ConnectionChecks::user)
              + "\"";
      return failure.isEmpty()
          ? Outcome.ok(text)
          : Outcome.note(text + ", but only when the token is labelled Bearer");
    }
  }

  private Outcome discovery() throws IOException, InterruptedException {
    if (isDiscoveryOff()) {
      return Outcome.skip("It is turned off");
    }
    Optional<String> obstacle = obstacleToListedProxies(settings);
    listedProxiesWork = true;
    if (obstacle.isEmpty()) {
      return Outcome.ok("The HTTP proxies that the cluster lists can be reached");
    }
    for (String network : networksOf("//sys/http_proxies")) {
      if (obstacleToListedProxies(settings.with(HTTP_NETWORK, network)).isEmpty()) {
        settings = settings.with(HTTP_NETWORK, network);
        return Outcome.note(
            obstacle.get() + ". Those on another network can be: give --httpNetwork=" + network);
      }
    }
    listedProxiesWork = false;
    return Outcome.note(obstacle.get() + ", so rows must go to " + settings.address() + " itself");
  }

  private Outcome httpTransactions() throws IOException, InterruptedException {
    ConnectionSettings http = settings.with(TRANSPORT, YtTransport.HTTP.name());
    Optional<YtError> direct = transactionsFailure(http.with(PROXY_DISCOVERY, "false"));
    boolean isSpread =
        direct.isPresent() && direct.get().attributes().containsKey(TabletTransaction.SCATTERED);
    String balancer =
        settings.address()
            + " is a balancer that spreads the requests of a transaction over several proxies";
    if (!listedProxiesWork) {
      if (direct.isEmpty()) {
        return Outcome.ok("They pass through " + settings.address());
      }
      return Outcome.failure(
          (isSpread ? balancer : settings.address() + " takes no rows: " + direct.get())
              + (isDiscoveryOff()
                  ? ". Drop --proxyDiscovery=false"
                  : ". Let this machine reach the data proxies")
              + ", give the address of one data proxy, or balance by connection"
              + (isSpread
                  ? ". Otherwise only plain writes can work, with --singleRequestWrites, which is not tried here"
                  : ""));
    }
    Optional<YtError> listed = transactionsFailure(http);
    if (listed.isPresent()) {
      throw explained(listed.get());
    }
    return isSpread
        ? Outcome.note(balancer + ", so they pass only with discovery on")
        : Outcome.ok("They pass through the listed proxies");
  }

  private Outcome rpc() throws IOException, InterruptedException {
    ConnectionSettings rpc = settings.with(TRANSPORT, YtTransport.RPC.name());
    Optional<YtError> failure = transactionsFailure(rpc);
    if (failure.isEmpty()) {
      transports.add(YtTransport.RPC);
      return Outcome.ok("Transactions pass through the RPC proxies");
    }
    for (String network : networksOf("//sys/rpc_proxies")) {
      if (transactionsFailure(rpc.with(RPC_NETWORK, network)).isEmpty()) {
        settings = settings.with(RPC_NETWORK, network);
        transports.add(YtTransport.RPC);
        return Outcome.note(
            "The listed RPC proxies cannot be reached. Those on another network can be: for RPC, give --rpcNetwork="
                + network);
      }
    }
    // Clear text is never tried unasked, since the token would travel in it.
    String obstacle =
        isDiscoveryOff()
            ? "The RPC proxies are found by discovery; to try them, drop --proxyDiscovery=false"
            : "The RPC proxies cannot be used; open the network to them, or name their role with --proxyRole. "
                + failure.get();
    if (transports.isEmpty() || isOverRpc()) {
      throw new IOException(obstacle);
    }
    return Outcome.note(obstacle);
  }

  private Optional<String> obstacleToListedProxies(ConnectionSettings tried)
      throws IOException, InterruptedException {
    List<ProxyAddress> listed = new ArrayList<>();
    Optional<YtError> failure =
        Session.failureOf(
            tried, client -> listed.addAll(client.administration().listHttpProxies()));
    if (listed.isEmpty()) {
      return Optional.of(
          failure
              .map(error -> "The HTTP proxies cannot be listed (" + error + ")")
              .orElse("The cluster lists no HTTP proxy that could be reached"));
    }
    for (ProxyAddress proxy : Iterables.limit(listed, PROXIES_TO_TRY)) {
      failure =
          Session.failureOf(new ConnectionSettings(proxy, tried.options()), ConnectionChecks::user);
      if (failure.isEmpty()) {
        return Optional.empty();
      }
    }
    return Optional.of(
        "The listed HTTP proxies, such as "
            + listed.get(0).authority()
            + ", cannot be reached"
            + (failure.orElseThrow().contains(ErrorCode.SSL_ERROR)
                ? " with TLS, as their certificate is refused"
                : ""));
  }

  /**
   * Returns the networks, other than the default, on which a directory's proxies or balancers are.
   */
  private Set<String> networksOf(String directory) throws InterruptedException {
    try (Session session = new Session(settings)) {
      // Each of these maps the type of an address to its networks.
      List<Yson> addresses = new ArrayList<>();
      for (Yson proxy :
          session.ask(client -> client.staticTables().list(directory, List.of("addresses")))) {
        addresses.add(proxy.attributes().getOrDefault("addresses", Yson.of(Map.of())));
      }
      session
          .ask(client -> client.findAttribute(directory, "balancers"))
          .ifPresent(byRole -> addresses.addAll(byRole.asMap().values()));
      return addresses.stream()
          .flatMap(byType -> byType.asMap().values().stream())
          .flatMap(byNetwork -> byNetwork.asMap().keySet().stream())
          .filter(network -> !network.equals("default"))
          .collect(toCollection(TreeSet::new));
    } catch (IOException unreadable) {
      return Set.of();
    }
  }

  private boolean isDiscoveryOff() {
    return "false".equals(settings.options().get(PROXY_DISCOVERY));
  }

  private boolean isOverRpc() {
    return YtTransport.RPC.name().equals(settings.options().get(TRANSPORT));
  }

  private IOException explained(YtError error) {
    try (Session session = new Session(settings)) {
      return new IOException(session.explain(error));
    }
  }

  private static Optional<YtError> transactionsFailure(ConnectionSettings tried)
      throws IOException, InterruptedException {
    return Session.failureOf(
        tried,
        client -> {
          for (int i = 0; i < TRANSACTIONS_TO_TRY; i++) {
            client.tryTransaction();
          }
          return true;
        });
  }

  private static String user(YtClient client) throws YtException, InterruptedException {
    return client.administration().currentUser();
  }

  private static boolean isAboutToken(YtError error) {
    return error.errorClass() == ErrorClass.NEEDS_OPERATOR;
  }
}
