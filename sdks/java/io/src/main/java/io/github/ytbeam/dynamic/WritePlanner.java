package io.github.ytbeam.dynamic;

import static com.google.common.base.Preconditions.checkArgument;

import io.github.ytbeam.Clusters;
import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.Settings;
import io.github.ytbeam.batch.ColumnRoles;
import io.github.ytbeam.dynamic.ledger.LedgerSpec;
import io.github.ytbeam.dynamic.table.TableKind;
import io.github.ytbeam.dynamic.version.VersionSpec;
import io.github.ytbeam.dynamic.write.LaunchFacts;
import io.github.ytbeam.dynamic.write.Target;
import io.github.ytbeam.dynamic.write.WriteOptions;
import io.github.ytbeam.dynamic.write.WriteSpec;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.launch.RunIdentity;
import io.github.ytbeam.launch.RunnerProfile;
import java.util.function.UnaryOperator;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.values.PCollection;
import org.jspecify.annotations.Nullable;

/** Turns the options of a sorted table's or queue's sink into its stages' plan for one input. */
@Internal
public final class WritePlanner {
  private final WriteOptions options;
  private final Settings.OfWrite settings;
  private final PCollection<?> input;

  public WritePlanner(YtDynamicTableWrite<?, ?, ?> write, PCollection<?> input) {
    this.options = write.options;
    this.settings = Settings.of(write);
    this.input = input;
  }

  /**
   * Returns a copy of a sink with changed options. This is here because a public or protected
   * method of the sink would put an internal type in the API.
   */
  public static <W extends YtDynamicTableWrite<?, ?, W>> W withOption(
      W write, UnaryOperator<WriteOptions.Builder> change) {
    return write.withOption(change);
  }

  public WriteOptions options() {
    return options;
  }

  public Settings.OfWrite settings() {
    return settings;
  }

  public Clusters clusters() {
    return settings.clusters(input.getPipeline().getOptions());
  }

  /**
   * Returns where the rows go, and refuses a path whose cluster has no address.
   *
   * @param definition the attributes, as text YSON, of a table that is created on demand
   */
  public Target target(TableKind kind, @Nullable String definition) {
    Target target = new Target(clusters(), kind, options.table(), definition);
    target.cluster();
    return target;
  }

  /** Builds the settings that the stages read, and refuses options that contradict each other. */
  public WriteSpec spec(Target target, ColumnRoles columns, @Nullable VersionSpec versions) {
    boolean bounded = input.isBounded() == PCollection.IsBounded.BOUNDED;
    RunnerProfile runner = RunnerProfile.of(input.getPipeline().getOptions());
    return new WriteSpec(
        options,
        new LaunchFacts(new RunIdentity(options.runId())),
        target,
        columns,
        versions,
        ledger(target),
        settings.retryPolicy(bounded),
        bounded,
        runner.parallelism(),
        runner.limitsFor(input),
        settings.errorHandler != null);
  }

  private @Nullable LedgerSpec ledger(Target target) {
    if (options.deliveryGuarantee() != DeliveryGuarantee.EXACTLY_ONCE) {
      checkArgument(
          options.ledgerTable() == null
              && options.ledgerRetention() == null
              && options.runId() == null,
          "Only an exactly-once write has a ledger and a run id: add " + OptionName.EXACTLY_ONCE);
      return null;
    }
    return new LedgerSpec(
        target.sideTable(options.ledgerTable(), ".ledger", OptionName.LEDGER_TABLE),
        options.effectiveLedgerRetention());
  }
}
