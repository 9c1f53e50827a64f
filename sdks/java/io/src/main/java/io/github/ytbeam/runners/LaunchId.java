package io.github.ytbeam.runners;

import java.io.Serializable;
import java.util.UUID;

/**
 * Names one launch of a transform. A pipeline that is run twice makes two launches, and a job that
 * restarts stays in its own.
 */
public final class LaunchId implements Serializable {
  private static final long serialVersionUID = 1L;

  private String id = UUID.randomUUID().toString();

  /** For a transform's {@code validate}, which runs before the runner serializes the stages. */
  public void draw() {
    id = UUID.randomUUID().toString();
  }

  public String get() {
    return id;
  }
}
