package io.github.ytbeam.client.http;

import java.util.Locale;

/** The commands that this client sends. */
enum Command {
  GET("GET", false),
  SET("PUT", false),
  CREATE("POST", false),
  LIST("GET", false),
  REMOVE("POST", false),
  LOCK("POST", false),
  READ_TABLE("GET", true),
  WRITE_TABLE("PUT", false),
  CONCATENATE("POST", false),
  MOUNT_TABLE("POST", false),
  UNMOUNT_TABLE("POST", false),
  ALTER_TABLE("POST", false),
  CHECK_PERMISSION("GET", false),
  /** Not a command of the API. Unlike {@code get_current_user}, old releases have it too. */
  WHOAMI("GET", false),
  GET_CURRENT_USER("GET", false),
  DISCOVER_PROXIES("GET", false),
  GENERATE_TIMESTAMP("GET", false),
  START_TRANSACTION("POST", false),
  PING_TRANSACTION("POST", false),
  COMMIT_TRANSACTION("POST", false),
  ABORT_TRANSACTION("POST", false),
  INSERT_ROWS("PUT", false),
  DELETE_ROWS("PUT", false),
  LOOKUP_ROWS("PUT", true),
  SELECT_ROWS("GET", true),
  GET_TABLET_INFOS("POST", false),
  PULL_QUEUE("GET", true),
  ADVANCE_QUEUE_CONSUMER("POST", false),
  REGISTER_QUEUE_CONSUMER("POST", false),
  UNREGISTER_QUEUE_CONSUMER("POST", false),
  LIST_QUEUE_CONSUMER_REGISTRATIONS("GET", false);

  private final String method;
  private final boolean returnsRows;

  Command(String method, boolean returnsRows) {
    this.method = method;
    this.returnsRows = returnsRows;
  }

  String path() {
    return this == WHOAMI ? "/auth/whoami" : "/api/v4/" + this;
  }

  boolean hasInput() {
    return method.equals("PUT");
  }

  String method() {
    return method;
  }

  /** Returns whether any proxy will do, a control proxy too. */
  boolean isMetadata() {
    return this == GET
        || this == SET
        || this == CREATE
        || this == LOCK
        || this == PING_TRANSACTION
        || this == MOUNT_TABLE
        || this == CHECK_PERMISSION
        || this == WHOAMI
        || this == GET_CURRENT_USER
        || this == DISCOVER_PROXIES
        || this == GENERATE_TIMESTAMP
        || this == LIST_QUEUE_CONSUMER_REGISTRATIONS;
  }

  boolean returnsRows() {
    return returnsRows;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
