package io.github.ytbeam.launch;

import io.github.ytbeam.connection.Cluster;
import io.github.ytbeam.frontend.FrontEnd;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.protocol.error.ErrorClass;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import org.apache.beam.sdk.annotations.Internal;

/** Tells the user what to do about an error that a launcher has got from a cluster. */
@Internal
public final class Remedies {
  private static final String WRONG_KIND = "wrong_kind";

  /** The parts of a remedy that depend on what the step wants to do with the table. */
  public record Purpose(
      String ifMissing, String permission, String ifRefused, boolean canSkipValidation) {}

  private Remedies() {}

  /** Makes the error for a Cypress node of the wrong kind, which mostly has no server code. */
  public static YtException wrongKind(String message) {
    return new YtException(
        YtError.of(ErrorCode.INVALID_SCHEMA_VALUE, message)
            .withAttribute(WRONG_KIND, Yson.of(true)));
  }

  public static String explain(YtError error, Cluster cluster, Purpose purpose) {
    if (error.attributes().containsKey(WRONG_KIND)) {
      return error.message();
    }
    ErrorCode code = ErrorCode.of(error.decisive().code()).orElse(ErrorCode.GENERIC);
    String remedy =
        switch (code) {
          case TABLE_MUST_BE_SORTED -> "The path is not a sorted dynamic table";
          case RESOLVE_ERROR -> "The table does not exist; " + purpose.ifMissing();
          case AUTHENTICATION_ERROR, RPC_AUTHENTICATION_ERROR, INVALID_CREDENTIALS ->
              "The token was missing or refused; put a valid one in "
                  + cluster.token()
                  + FrontEnd.phrase(
                      ", or name another place on the YtConnection",
                      ", or give token_file or token_environment_variable");
          case AUTHORIZATION_ERROR ->
              Permissions.missingIn(error)
                  .orElse(
                      "Access was denied; give the token's user "
                          + purpose.permission()
                          + " permission on the table");
          case SSL_ERROR ->
              "TLS failed; check the scheme and the host name, and name a private authority with"
                  + " "
                  + OptionName.TRUSTED_CERTIFICATES;
          default ->
              error.errorClass() == ErrorClass.TRANSPORT
                  ? "The cluster cannot be reached; check the address"
                      + (purpose.canSkipValidation()
                          ? ", or use "
                              + OptionName.NO_VALIDATION
                              + " if only the workers can reach it"
                          : "")
                  : purpose.ifRefused();
        };
    return remedy + ". " + error;
  }
}
