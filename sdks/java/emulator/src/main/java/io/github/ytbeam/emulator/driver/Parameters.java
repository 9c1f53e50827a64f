package io.github.ytbeam.emulator.driver;

import com.google.common.base.Ascii;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.store.Cypress;
import io.github.ytbeam.emulator.store.Ids;
import io.github.ytbeam.emulator.store.MasterTransactions;
import io.github.ytbeam.emulator.store.NodePath;
import io.github.ytbeam.emulator.store.User;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonException;
import io.github.ytbeam.protocol.yson.YsonText;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * The parameters of a command or a format. As on the server, unknown ones are ignored.
 *
 * @param user whom a command acts for
 */
public record Parameters(Map<String, Yson> values, User user) {
  public Parameters(Map<String, Yson> values) {
    this(values, User.ROOT);
  }

  /** Reads a parameter. An entity counts as absent. */
  public <T> Optional<T> find(String name, Function<Yson, T> reader) {
    try {
      return Optional.ofNullable(values.get(name)).filter(value -> !value.isEntity()).map(reader);
    } catch (YsonException e) {
      throw Refusal.from(e).within("Error reading parameter /%s", name);
    }
  }

  <T> T require(String name, Function<Yson, T> reader) {
    return find(name, reader).orElseThrow(() -> Refusal.of("Missing required parameter /%s", name));
  }

  boolean has(String name) {
    return find(name, value -> value).isPresent();
  }

  NodePath path() {
    return path("path");
  }

  NodePath path(String name) {
    return NodePath.parse(require(name, Yson::asString));
  }

  /** Returns how the command comes to Cypress. */
  Cypress.Access access() {
    refuseUnimplemented("prerequisite_transaction_ids", "prerequisite_revisions");
    return new Cypress.Access(
        id("transaction_id"), !flag("suppress_expiration_timeout_renewal", false), user);
  }

  /** Returns the entries of a parameter that is a map; none if it is absent. */
  Parameters section(String name) {
    return new Parameters(find(name, Yson::asMap).orElse(Map.of()));
  }

  /** Reads an object id, for which all zeros mean none. */
  Optional<String> id(String name) {
    return find(name, Yson::asString).filter(id -> !id.equals(Ids.NONE));
  }

  boolean isInMasterTransaction() {
    return id("transaction_id").filter(MasterTransactions::isMasterId).isPresent();
  }

  boolean flag(String name, boolean absent) {
    return find(name, Parameters::toBoolean).orElse(absent);
  }

  long number(String name, long absent) {
    return find(name, Yson::asLong).orElse(absent);
  }

  String text(String name, String absent) {
    return find(name, Yson::asString).orElse(absent);
  }

  Optional<List<String>> names(String name) {
    return find(name, list -> list.asList().stream().map(Yson::asString).toList());
  }

  <E extends Enum<E>> E choice(String name, E absent) {
    String text = text(name, Ascii.toLowerCase(absent.name()));
    return Arrays.stream(absent.getDeclaringClass().getEnumConstants())
        .filter(each -> Ascii.toLowerCase(each.name()).equals(text))
        .findFirst()
        .orElseThrow(() -> Refusal.of("Invalid value \"%s\" of parameter /%s", text, name));
  }

  /** Refuses parameters that would change the result on a server, unless absent or false. */
  public void refuseUnimplemented(String... names) {
    for (String name : names) {
      if (find(name, value -> !value.equals(Yson.of(false))).orElse(false)) {
        throw Refusal.notImplemented("the parameter \"%s\"", name);
      }
    }
  }

  /** Refuses any value of a parameter but the one that is implemented. */
  void refuseUnless(String name, String implemented) {
    if (!text(name, implemented).equals(implemented)) {
      throw Refusal.notImplemented("%s=%s", name, text(name, implemented));
    }
  }

  private static boolean toBoolean(Yson value) {
    // A query string can only hold text.
    if (value.equals(Yson.of("true")) || value.equals(Yson.of("false"))) {
      return Boolean.parseBoolean(value.asString());
    }
    return value.asBoolean();
  }

  @Override
  public String toString() {
    return YsonText.write(Yson.of(values));
  }
}
