package io.github.ytbeam.it;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.Test;

/** Dependencies run one way. */
public class ArchitectureTest {
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("/test-classes/"))
          .withImportOption(location -> !location.contains("/ytbeam/vendor/"))
          .importPackages("io.github.ytbeam");

  @Test
  public void layersDependOnlyOnThoseBelow() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("protocol")
        .definedBy("io.github.ytbeam.protocol..", "io.github.ytbeam.messages")
        .layer("client")
        .definedBy("io.github.ytbeam.client..")
        .layer("emulator")
        .definedBy("io.github.ytbeam.emulator..")
        .layer("base")
        .definedBy(
            "io.github.ytbeam",
            "..ytbeam.connection",
            "..ytbeam.retry",
            "..ytbeam.rows",
            "..ytbeam.runners")
        .layer("sorted")
        .definedBy("io.github.ytbeam.sorted..")
        .layer("random")
        .definedBy("io.github.ytbeam.random")
        .layer("portable")
        .definedBy("io.github.ytbeam.portable")
        .whereLayer("portable")
        .mayOnlyAccessLayers("base", "sorted")
        .whereLayer("portable")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("random")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("sorted")
        .mayOnlyBeAccessedByLayers("portable")
        .whereLayer("emulator")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("base")
        .mayOnlyBeAccessedByLayers("sorted", "random", "portable")
        .whereLayer("client")
        .mayOnlyBeAccessedByLayers("base", "sorted", "random")
        .ensureAllClassesAreContainedInArchitecture()
        .check(SOURCE);
  }

  @Test
  public void onlyTheConnectorsKnowBeam() {
    noClasses()
        .that()
        .resideInAnyPackage("..ytbeam.protocol..", "..ytbeam.client..", "..ytbeam.emulator..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.beam..")
        .check(SOURCE);
  }

  @Test
  public void theProtocolOpensNoSockets() {
    noClasses()
        .that()
        .resideInAPackage("..ytbeam.protocol..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.net..", "java.nio.channels..", "org.apache.hc..")
        .check(SOURCE);
  }

  @Test
  public void stagesDoNotImportTheirEntryClass() {
    noClasses()
        .that()
        .resideInAPackage("io.github.ytbeam.sorted.*..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.github.ytbeam.sorted")
        .check(SOURCE);
  }

  @Test
  public void noPackageIsADumpingGround() {
    noClasses().should().resideInAnyPackage("..common..", "..util..", "..utils..").check(SOURCE);
  }
}
