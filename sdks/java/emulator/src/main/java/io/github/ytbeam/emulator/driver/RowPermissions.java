package io.github.ytbeam.emulator.driver;

import io.github.ytbeam.emulator.store.Cypress;
import io.github.ytbeam.emulator.store.MasterTransactions;
import io.github.ytbeam.emulator.store.NodePath;

/** The permissions that commands on rows need. Cypress checks those of its own commands. */
record RowPermissions(Cypress cypress) {
  void check(Request request) {
    Parameters parameters = request.parameters();
    switch (request.command()) {
      case INSERT_ROWS, DELETE_ROWS, LOCK_ROWS, TRIM_ROWS, ALTER_TABLE ->
          require("write", "path", parameters);
      case LOOKUP_ROWS, READ_TABLE, GET_TABLET_INFOS -> require("read", "path", parameters);
      case SELECT_ROWS ->
          require("read", NodePath.parse(RowCommands.queryOf(parameters).table()), parameters);
      case PULL_QUEUE -> require("read", "queue_path", parameters);
      case PULL_QUEUE_CONSUMER, PULL_CONSUMER -> require("read", "consumer_path", parameters);
      case ADVANCE_QUEUE_CONSUMER, ADVANCE_CONSUMER -> {
        require("read", "consumer_path", parameters);
        require("write", "consumer_path", parameters);
      }
      case REGISTER_QUEUE_CONSUMER -> require("register_queue_consumer", "queue_path", parameters);
      default -> {}
    }
  }

  private void require(String permission, String parameter, Parameters parameters) {
    require(permission, parameters.require(parameter, RichPathText::parse).path(), parameters);
  }

  /** A node that is missing is left for the command to report. */
  private void require(String permission, NodePath path, Parameters parameters) {
    Cypress.Access access =
        new Cypress.Access(
            parameters.id("transaction_id").filter(MasterTransactions::isMasterId),
            /* touches= */ false,
            parameters.user());
    cypress.read(
        access,
        tree -> {
          if (tree.exists(path)) {
            tree.require(permission, path);
          }
          return true;
        });
  }
}
