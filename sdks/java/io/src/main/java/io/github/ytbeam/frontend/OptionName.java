package io.github.ytbeam.frontend;

import com.google.common.base.Ascii;
import com.google.common.base.CaseFormat;
import org.apache.beam.sdk.annotations.Internal;

/** An option that a message names. It prints as the current {@link FrontEnd} spells it. */
@Internal
public enum OptionName {
  AGGREGATE_COLUMNS,
  CHANGED_TABLES_SKIPPED,
  COLUMNS,
  COLUMN_FILTER,
  CREATE_IF_NEEDED,
  GENERATION,
  HASH_TABLETS,
  IGNORE_UNKNOWN_FIELDS,
  KEY_FIELDS,
  LEDGER_RETENTION,
  LEDGER_TABLE,
  MAX_BATCHES_PER_TRANSACTION,
  MISSING_TABLES_REJECTED,
  NAME_FILTER,
  PARTITIONED_TOPICS,
  PARTITIONS,
  POLL_PERIOD,
  PROXY_ROLE,
  ROUTING_KEY,
  RPC_NETWORK,
  RPC_PROXIES,
  RUN_ID,
  SCHEMA_EVOLUTION,
  SINGLE_REQUEST_WRITES,
  SKIP_NULLS,
  SNAKE_CASE_COLUMNS,
  STAGING_DIRECTORY,
  TABLE_ATTRIBUTES,
  TEXT_COLUMNS,
  TIES,
  TOMBSTONE_RETENTION,
  TOMBSTONE_TABLE,
  TRUNCATE_TIMES,
  TRUSTED_CERTIFICATES,
  TRUSTED_COLUMN_TYPES,
  VERSION_COLUMN,
  WRITE_MODE,
  ALLOW_GAPS("allowingGaps()", "allow_gaps"),
  COLUMN_TYPES("withColumnType()", "column_types"),
  DELETE_IF("withDeleteIf()", "change_type_field"),
  EXACTLY_ONCE(
      "withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)", "delivery_guarantee: EXACTLY_ONCE"),
  FINITE("asFinite()", "finite"),
  KEY_COLUMNS("YtTableSpec.keyedBy()", "key_columns"),
  NO_SYNC_REPLICA("withRequireSyncReplica(false)", "require_sync_replica: false"),
  NO_VALIDATION("withoutValidation()", "validation: false"),
  TABLE_SCHEMA("YtTableSpec.ofSchema()", "schema"),
  TIME_UNITS("withTimeUnit()", "time_units");

  private final String java;
  private final String portable;

  /** Derives both spellings from the name: RUN_ID is {@code withRunId()} and {@code run_id}. */
  OptionName() {
    this.java = "with" + CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, name()) + "()";
    this.portable = Ascii.toLowerCase(name());
  }

  OptionName(String java, String portable) {
    this.java = java;
    this.portable = portable;
  }

  public String in(FrontEnd frontEnd) {
    return frontEnd == FrontEnd.JAVA ? java : portable;
  }

  /** For a message that can also come from a worker, which gives both spellings if in doubt. */
  public String inAnyFrontEnd() {
    return FrontEnd.isKnown() ? toString() : java + " (" + portable + " outside Java)";
  }

  @Override
  public String toString() {
    return in(FrontEnd.current());
  }
}
