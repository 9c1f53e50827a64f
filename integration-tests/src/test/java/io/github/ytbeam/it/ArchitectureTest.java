package io.github.ytbeam.it;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.targetOwner;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMethods;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.DoFnOutputReceivers;
import org.junit.Test;

/** Dependencies run one way. */
public class ArchitectureTest {
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("/test-classes/"))
          .withImportOption(location -> !location.contains("/ytbeam/vendor/"))
          .importPackages("io.github.ytbeam");
  private static final JavaClasses CONNECTORS =
      SOURCE.that(
          resideOutsideOfPackages("..protocol..", "..messages..", "..client..", "..emulator.."));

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
            "..ytbeam.frontend",
            "..ytbeam.retry",
            "..ytbeam.rate",
            "..ytbeam.metrics",
            "..ytbeam.sorted.model",
            "..ytbeam.rows",
            "..ytbeam.launch",
            "..ytbeam.stored",
            "..ytbeam.source",
            "..ytbeam.batch")
        .layer("dynamic")
        .definedBy("io.github.ytbeam.dynamic.*..")
        .layer("dynamic API")
        .definedBy("io.github.ytbeam.dynamic")
        .layer("queue")
        .definedBy("io.github.ytbeam.queue..")
        .layer("static")
        .definedBy("io.github.ytbeam.statictable..")
        .layer("sorted")
        .definedBy(
            "io.github.ytbeam.sorted",
            "..sorted.read",
            "..sorted.scan",
            "..sorted.lookup",
            "..sorted.diff",
            "..sorted.servicelog")
        .layer("changes")
        .definedBy("io.github.ytbeam.changes")
        .layer("random")
        .definedBy("io.github.ytbeam.random")
        .layer("portable")
        .definedBy("io.github.ytbeam.portable")
        .whereLayer("portable")
        .mayOnlyAccessLayers("base", "dynamic API", "sorted", "queue", "static", "changes")
        .whereLayer("changes")
        .mayOnlyBeAccessedByLayers("portable")
        .whereLayer("portable")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("random")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("sorted")
        .mayOnlyBeAccessedByLayers("portable")
        .whereLayer("queue")
        .mayOnlyBeAccessedByLayers("portable")
        .whereLayer("static")
        .mayOnlyBeAccessedByLayers("portable")
        .whereLayer("dynamic")
        .mayOnlyBeAccessedByLayers("dynamic API", "sorted", "queue", "changes")
        .whereLayer("dynamic API")
        .mayOnlyBeAccessedByLayers("sorted", "queue", "changes", "portable")
        .whereLayer("emulator")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("base")
        .mayOnlyBeAccessedByLayers(
            "dynamic", "dynamic API", "sorted", "queue", "static", "random", "changes", "portable")
        .whereLayer("client")
        .mayOnlyBeAccessedByLayers(
            "base", "dynamic", "dynamic API", "sorted", "queue", "static", "random")
        .ensureAllClassesAreContainedInArchitecture()
        .check(SOURCE);
  }

  @Test
  public void thePackagesOfTheConnectorsFormNoCycle() {
    slices().matching("io.github.(**)").should().beFreeOfCycles().check(CONNECTORS);
  }

  @Test
  public void aStageOrAReaderUsesNoOtherExceptThatExactlyOnceBuildsOnCommitting() {
    slices()
        .matching("..dynamic.write.(*)")
        .should()
        .notDependOnEachOther()
        .ignoreDependency(resideInAPackage("..write.once"), resideInAPackage("..write.commit"))
        .check(SOURCE);
    slices()
        .matching("..ytbeam.sorted.(*)")
        .should()
        .notDependOnEachOther()
        .ignoreDependency(alwaysTrue(), resideInAPackage("..sorted.read"))
        .ignoreDependency(resideInAPackage("..sorted.diff"), resideInAPackage("..sorted.model"))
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
    for (String kind : List.of("sorted", "queue", "statictable")) {
      noClasses()
          .that()
          .resideInAPackage("io.github.ytbeam." + kind + ".*..")
          .should()
          .dependOnClassesThat()
          .resideInAPackage("io.github.ytbeam." + kind)
          .check(SOURCE);
    }
  }

  /**
   * In Beam's Java harness, a timer's {@code MultiOutputReceiver} sends every tag to the main
   * output, and its context's {@code outputWindowedValue} with a tag sends nothing at all.
   */
  @Test
  public void timersEmitSideOutputsOnlyInTheWayThatTheJavaHarnessHonours() {
    noMethods()
        .that()
        .areAnnotatedWith(DoFn.OnTimer.class)
        .or()
        .areAnnotatedWith(DoFn.OnTimerFamily.class)
        .should()
        .haveRawParameterTypes(
            describe(
                "a MultiOutputReceiver",
                (List<JavaClass> types) ->
                    types.stream()
                        .anyMatch(type -> type.isEquivalentTo(DoFn.MultiOutputReceiver.class))))
        .check(SOURCE);
    noClasses()
        .should()
        .accessTargetWhere(
            target(name("outputWindowedValue"))
                .and(targetOwner(assignableTo(DoFn.WindowedContext.class))))
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(DoFnOutputReceivers.class)
        .check(SOURCE);
  }

  @Test
  public void noPackageIsADumpingGround() {
    noClasses().should().resideInAnyPackage("..common..", "..util..", "..utils..").check(SOURCE);
  }
}
