package io.github.ytbeam.sql;

import com.google.auto.service.AutoService;
import org.apache.beam.sdk.extensions.sql.meta.BeamSqlTable;
import org.apache.beam.sdk.extensions.sql.meta.Table;
import org.apache.beam.sdk.extensions.sql.meta.provider.InMemoryMetaTableProvider;
import org.apache.beam.sdk.extensions.sql.meta.provider.TableProvider;

/** Serves {@code CREATE EXTERNAL TABLE … TYPE ytsaurus}. It creates and drops no real table. */
@AutoService(TableProvider.class)
public final class YtTableProvider extends InMemoryMetaTableProvider {
  @Override
  public String getTableType() {
    return "ytsaurus";
  }

  @Override
  public BeamSqlTable buildBeamSqlTable(Table table) {
    return new YtSqlTable(table);
  }
}
