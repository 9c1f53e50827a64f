package io.github.ytbeam.cli;

import static com.google.common.base.Preconditions.checkArgument;

import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtQuirk;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Optional;

/** {@code examples/run emulator}. It serves until the JVM ends or its thread is interrupted. */
final class EmulatorCommand {
  private EmulatorCommand() {}

  static void run(Flags flags, PrintStream out) throws IOException {
    int port = flags.integer("port", 0).orElse(0);
    Optional<String> table = flags.text("table");
    Optional<Path> schema = flags.path("schema");
    Optional<Integer> tablets = flags.integer("tablets", 1);
    Optional<String> consumer = flags.text("consumer");
    YtEmulator.Builder builder = YtEmulator.builder().withPort(port);
    flags.names("quirks").ifPresent(names -> addQuirks(builder, names));
    Optional<String[]> granted = flags.names("grant");
    flags.refuseRest();
    checkArgument(
        table.isPresent()
            ? schema.isPresent()
            : schema.isEmpty() && tablets.isEmpty() && consumer.isEmpty(),
        "To create a table, give both --table=PATH and --schema=FILE");

    try (YtEmulator emulator = builder.start()) {
      granted.ifPresent(permissions -> emulator.grant("/", permissions));
      if (table.isPresent()) {
        SchemaFile columns = SchemaFile.readSortedOrNot(schema.orElseThrow());
        checkArgument(
            consumer.isEmpty() || columns.isQueue(),
            "--consumer needs a queue, whose schema has no key");
        columns.createTable(emulator, table.get(), tablets.orElse(1));
        consumer.ifPresent(path -> emulator.createConsumer(path, table.get()));
      }
      out.println(emulator.address());
      Thread.currentThread().join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static void addQuirks(YtEmulator.Builder builder, String[] names) {
    for (String name : names) {
      if (name.equalsIgnoreCase("all")) {
        builder.withAllQuirks();
      } else {
        builder.withQuirks(Flags.constantOf("quirks", name, YtQuirk.class));
      }
    }
  }
}
