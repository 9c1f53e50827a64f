package io.github.ytbeam.dynamic.write;

/** What became of some of one table's elements. */
public record Counts(String table, long written, long rejected, long stale) {}
