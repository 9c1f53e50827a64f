package io.github.ytbeam.statictable.write;

import java.io.Serializable;
import java.util.UUID;

/**
 * Names one run of a write. It is drawn anew at each launch, before the runner serializes the
 * stages: a pipeline that is run twice makes two runs, and a job that restarts stays in its own.
 */
final class RunId implements Serializable {
  private static final long serialVersionUID = 1L;

  private String id = UUID.randomUUID().toString();

  void draw() {
    id = UUID.randomUUID().toString();
  }

  String get() {
    return id;
  }
}
