package io.github.ytbeam.emulator.store;

import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Whom a command acts for. Every user but the superuser is held to the nodes' ACLs. */
public record User(String name) {
  public static final User ROOT = new User("root");
  public static final User ORDINARY = new User("user");

  /**
   * The outcome of a check.
   *
   * @param denier the node whose entry denies the permission outright, if one does
   */
  public record Verdict(boolean isAllowed, Optional<Denier> denier) {}

  /** A node whose ACL denies a permission. */
  public record Denier(String id, String path) {}

  boolean may(String permission, Node node) {
    return judge(permission, node).isAllowed();
  }

  void require(String permission, Node node) {
    Verdict verdict = judge(permission, node);
    if (!verdict.isAllowed()) {
      Refusal denial =
          Refusal.of(
                  ErrorCode.AUTHORIZATION_ERROR,
                  "Access denied for user \"%s\": \"%s\" permission for node %s is %s",
                  name,
                  permission,
                  node.path(),
                  verdict
                      .denier()
                      .map(denier -> "denied by ACE at node " + denier.path())
                      .orElse("not allowed by any matching ACE"))
              .with("permission", Yson.of(List.of(Yson.of(permission))))
              .with("user", Yson.of(name))
              .with("object_id", Yson.of(node.id));
      throw verdict
          .denier()
          .map(denier -> denial.with("denied_by", Yson.of(denier.id())))
          .orElse(denial);
    }
  }

  /** An entry that denies wins over all that allow. Only committed entries count. */
  Verdict judge(String permission, Node node) {
    boolean isAllowed = equals(ROOT);
    int depth = 0;
    for (Node holder = node;
        holder != null && !equals(ROOT);
        holder = inheritsFrom(holder), depth++) {
      for (Yson entry : holder.committed("acl").map(Yson::asList).orElse(List.of())) {
        if (applies(entry, permission, depth, node)) {
          if (entry.get("action").asString().equals("deny")) {
            return new Verdict(
                /* isAllowed= */ false, Optional.of(new Denier(holder.id, holder.path())));
          }
          isAllowed = true;
        }
      }
    }
    return new Verdict(isAllowed, Optional.empty());
  }

  private boolean applies(Yson entry, String permission, int depth, Node node) {
    String mode =
        entry.getOrDefault("inheritance_mode", Yson.of("object_and_descendants")).asString();
    boolean reaches =
        switch (mode) {
          case "object_and_descendants" -> true;
          case "object_only" -> depth == 0;
          case "descendants_only" -> depth > 0;
          case "immediate_descendants_only" -> depth == 1;
          default -> throw Refusal.of("Invalid inheritance mode \"%s\"", mode);
        };
    Set<String> names = Set.of(name, "users", "everyone");
    return reaches
        && entry.get("permissions").asList().contains(Yson.of(permission))
        && entry.get("subjects").asList().stream()
            .map(Yson::asString)
            .anyMatch(
                subject -> subject.equals("owner") ? equals(node.owner) : names.contains(subject));
  }

  private static @Nullable Node inheritsFrom(Node node) {
    return node.committed("inherit_acl").map(Yson::asBoolean).orElse(true) ? node.parent : null;
  }
}
