package io.github.ytbeam.batch;

/** What a change does to its row. A row that is appended is one that overwrites. */
public enum Mode {
  UPDATE,
  OVERWRITE,
  DELETE
}
