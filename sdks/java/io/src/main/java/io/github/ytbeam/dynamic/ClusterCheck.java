package io.github.ytbeam.dynamic;

import io.github.ytbeam.batch.SchemaCheck;
import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.Cluster;
import io.github.ytbeam.connection.Freshness;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.dynamic.ledger.Ledger;
import io.github.ytbeam.dynamic.table.DynamicTable;
import io.github.ytbeam.dynamic.table.TableDefinition;
import io.github.ytbeam.dynamic.table.TableDescriber;
import io.github.ytbeam.dynamic.table.TableKind;
import io.github.ytbeam.dynamic.table.Widening;
import io.github.ytbeam.dynamic.version.TombstoneLinks;
import io.github.ytbeam.dynamic.version.VersionSpec;
import io.github.ytbeam.dynamic.write.TableCheck;
import io.github.ytbeam.dynamic.write.TableKey;
import io.github.ytbeam.dynamic.write.Target;
import io.github.ytbeam.dynamic.write.WriteSpec;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.launch.Findings;
import io.github.ytbeam.launch.Preflight;
import io.github.ytbeam.launch.Remedies;
import io.github.ytbeam.protocol.error.ErrorClass;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.retry.RetriesExhaustedException;
import io.github.ytbeam.retry.RetryListener;
import io.github.ytbeam.retry.RetryLoop;
import io.github.ytbeam.retry.RetryPolicy;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/** Finds the mistakes in a write's set-up that only its cluster can show. */
record ClusterCheck(WriteSpec spec, SchemaCheck elements, Findings findings) {
  // Gives a new ledger time to mount, but soon gives up on errors that need an operator.
  private static final RetryPolicy UNTIL_MOUNTED =
      new RetryPolicy(
          Duration.millis(50), Duration.standardMinutes(2), Duration.standardSeconds(3));

  private interface Errand {
    void run(YtClient client) throws IOException, InterruptedException;
  }

  /**
   * Checks the connection, the table, the ledger, the tombstones, the permissions, and that the
   * elements fit.
   *
   * @param mayRestore whether the job may restore an earlier job's state, and so continue its run
   */
  void check(boolean mayRestore) {
    onCluster(
        client -> {
          Preflight.ask(() -> client.findAttribute("/", "type"));
          checkTransactions(client);
          DynamicTable table = checkTable(client);
          PermissionCheck permissions =
              Preflight.ask(() -> new PermissionCheck(spec.target(), client, table));
          findings.addAll(Preflight.ask(() -> permissions.ofTable(spec.options().evolvesSchema())));
          if (spec.isExactlyOnce()) {
            findings.addAll(
                Preflight.ask(() -> permissions.ofSideTable(spec.ledger().table(client))));
          }
          VersionSpec versions = spec.versions();
          if (versions != null) {
            findings.addAll(
                Preflight.ask(
                    () ->
                        new TombstoneLinks(client, versions)
                            .problems(table, spec.target().onlyPath(), permissions::ofSideTable)));
          }
          if (spec.isExactlyOnce() && !mayRestore && spec.launch().run().isKnownAtLaunch()) {
            Preflight.ask(
                () -> {
                  ledger(client).checkMayStart(spec.launch().run(), spec.target().onlyPath());
                  return true;
                });
          }
        });
  }

  /** Creates the table, if the user asked for that, and the ledger of an exactly-once write. */
  void createTables() {
    Target target = spec.target();
    onCluster(
        client -> {
          if (target.table() != null && target.definition() != null) {
            describe(client, target.definition());
          }
          if (spec.isExactlyOnce()) {
            prepareLedger(client);
          }
        });
  }

  /** Returns the write's table, if it has one and that exists. */
  private @Nullable DynamicTable checkTable(YtClient client)
      throws IOException, InterruptedException {
    Target target = spec.target();
    String definition = target.definition();
    if (definition != null
        && (target.table() == null
            || Preflight.ask(() -> client.findAttribute(target.pathOf(TableRef.ONLY), "type"))
                .isEmpty())) {
      Yson attributes = YsonParser.parse(definition);
      findings.addAll(elements.problemsWith(TableSchema.parse(attributes.get("schema"))));
      findings.addAll(TableCheck.obstacles(spec, Atomicity.ofTable(attributes)));
      return null;
    }
    if (target.table() == null) {
      return null;
    }
    DynamicTable table = describe(client, /* definition= */ null);
    // If the table's creator died before mounting it, createTables will, so that is no mistake.
    if (definition == null || !table.awaitsMount()) {
      TableCheck.refusal(spec, table, target.pathOf(TableRef.ONLY)).ifPresent(findings::add);
    }
    findings.addAll(elements.problemsWith(evolved(client, table)));
    findings.addAll(TableCheck.obstacles(spec, table));
    TableCheck.missingReplica(spec, table).ifPresent(findings::add);
    spec.launch().setKey(TableKey.of(table.schema()));
    return table;
  }

  /** Returns the schema that the table will have once the workers have evolved it. */
  private TableSchema evolved(YtClient client, DynamicTable table)
      throws IOException, InterruptedException {
    String definition = spec.target().definition();
    if (definition == null
        || !spec.options().evolvesSchema()
        || table.kind() != DynamicTable.Kind.PLAIN) {
      return table.schema();
    }
    Yson schema =
        Yson.of(Preflight.ask(() -> client.getAttributes(table.pathById(), List.of("schema"))))
            .get("schema");
    return TableSchema.parse(
        Widening.of(TableSchema.parse(schema), TableDefinition.of(definition).columns())
            .applyTo(schema));
  }

  // Tries a transaction, if the write uses them. Describing a table only tests the configured
  // address, and rows may go to other proxies.
  private void checkTransactions(YtClient client) throws IOException, InterruptedException {
    Cluster cluster = spec.target().cluster();
    boolean optional = !spec.isExactlyOnce() && spec.versions() == null;
    if (cluster.rpc() == null && optional && cluster.singleRequestWrites()) {
      return;
    }
    try {
      Preflight.ask(() -> scattering(client))
          .ifPresent(
              why ->
                  findings.add(
                      optional
                          ? why
                              + ". If none of that can be done, "
                              + OptionName.SINGLE_REQUEST_WRITES
                              + " does without transactions,"
                              + " but lets a late request replace newer rows"
                          : why));
    } catch (RetriesExhaustedException e) {
      // Errors of the token or of TLS are rethrown, since the caller has remedies for them.
      if (cluster.rpc() == null
          || e.latest().errorClass() == ErrorClass.NEEDS_OPERATOR
          || e.latest().contains(ErrorCode.SSL_ERROR)) {
        throw e;
      }
      findings.add(
          String.format(
              "The RPC proxies cannot be used; check %s, %s and %s, use %s if only the workers can"
                  + " reach them, or use the HTTP transport. %s",
              OptionName.PROXY_ROLE,
              OptionName.RPC_NETWORK,
              OptionName.RPC_PROXIES,
              OptionName.NO_VALIDATION,
              e.latest()));
    }
  }

  /** Reports if a transaction's calls met several proxies. No retry: one could pass by chance. */
  private static Optional<String> scattering(YtClient client)
      throws YtException, InterruptedException {
    try {
      client.tryTransaction();
      return Optional.empty();
    } catch (YtException e) {
      if (e.error().attributes().containsKey(TabletTransaction.SCATTERED)) {
        return Optional.of(
            e.error().message()
                + ". If only the workers can reach the proxies that the cluster lists, use "
                + OptionName.NO_VALIDATION);
      }
      throw e;
    }
  }

  private void prepareLedger(YtClient client) throws IOException, InterruptedException {
    try {
      new RetryLoop(UNTIL_MOUNTED, RetryListener.SILENT)
          .run(
              "prepare the ledger " + spec.ledger().path(),
              () -> {
                ledger(client).prepare(spec.target().onlyPath());
                return true;
              });
    } catch (RetriesExhaustedException e) {
      findings.add(
          e.getMessage()
              + ". The token must be able to create, mount and write the ledger; if it is not, name"
              + " another with "
              + OptionName.LEDGER_TABLE);
    }
  }

  private void onCluster(Errand errand) {
    Cluster cluster = spec.target().cluster();
    Remedies.Purpose purpose =
        spec.target().kind() instanceof TableKind.Sorted
            ? new Remedies.Purpose(
                "check the path, create and mount it, or use " + OptionName.CREATE_IF_NEEDED,
                "read and write",
                "The cluster refused to describe or create the table",
                /* canSkipValidation= */ true)
            : new Remedies.Purpose(
                "check the path, or create and mount it",
                "read and write",
                "The cluster refused to describe the queue",
                /* canSkipValidation= */ true);
    try (Lease<YtClient> client = cluster.client()) {
      findings.onCluster(cluster, purpose, () -> errand.run(client.get()));
    }
  }

  private DynamicTable describe(YtClient client, @Nullable String definition)
      throws IOException, InterruptedException {
    Target target = spec.target();
    TableDescriber describer =
        new TableDescriber(
            client,
            target.clusters(),
            target.kind(),
            target.pathOf(TableRef.ONLY),
            () -> definition);
    return Preflight.ask(() -> describer.fetch(Freshness.CURRENT));
  }

  private Ledger ledger(YtClient client) {
    return new Ledger(client, spec.ledger(), InstantSource.system());
  }
}
