package io.github.ytbeam.statictable;

import com.google.auto.value.AutoValue;
import java.io.Serializable;
import org.apache.beam.sdk.schemas.AutoValueSchema;
import org.apache.beam.sdk.schemas.annotations.DefaultSchema;
import org.apache.beam.sdk.schemas.annotations.SchemaCreate;
import org.apache.beam.sdk.schemas.annotations.SchemaFieldNumber;

/** A static table whose rows are committed. */
@AutoValue
@DefaultSchema(AutoValueSchema.class)
public abstract class YtWrittenTable implements Serializable {
  private static final long serialVersionUID = 1L;

  YtWrittenTable() {}

  @SchemaCreate
  public static YtWrittenTable of(String table, long written) {
    return new AutoValue_YtWrittenTable(table, written);
  }

  /** Returns the table's path on its cluster. */
  @SchemaFieldNumber("0")
  public abstract String getTable();

  /** Returns how many rows the write has put there. */
  @SchemaFieldNumber("1")
  public abstract long getWritten();
}
