package io.github.ytbeam.benchmark;

import io.github.ytbeam.YtTransport;
import java.util.Set;

/** One way to write or read a number of rows, under some conditions. */
record Contender(Kind kind, YtTransport transport, Scenario scenario, long rows) {
  enum Kind {
    LIMIT("limit: no sink"),
    AT_LEAST_ONCE("ytbeam"),

    EXACTLY_ONCE("ytbeam, exactly once"),
    VERSIONED_OVERWRITES("ytbeam, versioned overwrites"),
    VERSIONED_UPDATES("ytbeam, versioned partial updates"),
    BASELINE("baseline, default bundles"),
    BASELINE_LARGE("baseline, bundles of 99,000"),
    BASELINE_SMALL("baseline, bundles of 10,000"),
    OUR_CLIENT("ytbeam's client alone"),
    PYTHON_CLIENT("official Python client"),
    READ_LIMIT("limit: no table"),
    SCAN("ytbeam's scan"),
    LOOKUP("ytbeam's lookup"),
    LOOKUP_PER_KEY("one request for each key"),
    QUEUE_WRITE("queue, writing"),
    QUEUE_WRITE_ONCE("queue, writing exactly once"),
    QUEUE_READ("queue, reading"),
    QUEUE_CONSUME("queue, reading with a consumer"),
    STATIC_WRITE("static, writing one table"),
    STATIC_WRITE_PERIODS("static, writing a table per period"),
    STATIC_READ("static, reading one table"),
    STATIC_WATCH("static, watching a directory");

    private final String label;

    Kind(String label) {
      this.label = label;
    }

    boolean isBaseline() {
      return Set.of(BASELINE, BASELINE_LARGE, BASELINE_SMALL).contains(this);
    }

    boolean reads() {
      return Set.of(READ_LIMIT, SCAN, LOOKUP, LOOKUP_PER_KEY).contains(this);
    }
  }

  Contender withRows(long count) {
    return new Contender(kind, transport, scenario, count);
  }

  String name() {
    return kind == Kind.LIMIT || kind == Kind.READ_LIMIT
        ? kind.label
        : kind.label + ", " + transport;
  }
}
