package io.github.ytbeam.it;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.stream.Collectors.toSet;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;
import static org.junit.Assert.assertEquals;

import com.google.common.collect.ImmutableList;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.github.ytbeam.Clusters;
import io.github.ytbeam.Settings;
import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.protocol.path.RichPath;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.beam.sdk.annotations.Internal;
import org.junit.Test;

/**
 * The API is the types named {@code Yt…}, and {@code DeliveryGuarantee}. The Javadoc's POM goes by
 * the same rule.
 */
public class PublicSurfaceTest {
  private static final ImmutableList<JavaClass> PUBLIC_TYPES =
      new ClassFileImporter()
              .withImportOption(
                  location ->
                      location.contains("/sdks/java/io/") && !location.contains("/test-classes/"))
              .importPackages("io.github.ytbeam")
              .stream()
              .filter(type -> type.getModifiers().contains(JavaModifier.PUBLIC))
              .collect(toImmutableList());

  /** Breaks the rule in each way that a signature can. */
  public abstract static class Offender implements Supplier<List<? extends Settings>> {
    protected RichPath[] field;

    public abstract void parameter(Map<String, Clusters> clusters) throws BadRowException;
  }

  @Test
  public void aPublicTypeIsMarkedAsInternalUnlessItIsApi() {
    List<JavaClass> topLevel = PUBLIC_TYPES.stream().filter(JavaClass::isTopLevelClass).toList();

    assertThat(topLevel.size(), greaterThan(100));
    for (JavaClass type : topLevel) {
      assertEquals(type.getName(), !isApi(type), type.isAnnotatedWith(Internal.class));
    }
  }

  @Test
  public void noSignatureOfTheApiShowsAnInternalOrRelocatedType() {
    List<JavaClass> api = PUBLIC_TYPES.stream().filter(PublicSurfaceTest::isApi).toList();

    assertThat(api.size(), greaterThan(20));
    for (JavaClass type : api) {
      assertEquals(type.getName(), Set.of(), hiddenTypesShownBy(type));
    }
  }

  @Test
  public void anInternalTypeIsFoundAnywhereInASignature() {
    assertEquals(
        Set.of("Settings", "RichPath", "Clusters", "BadRowException"),
        hiddenTypesShownBy(new ClassFileImporter().importClass(Offender.class)));
  }

  private static Set<String> hiddenTypesShownBy(JavaClass type) {
    Stream<JavaClass> ofMembers =
        type.getMembers().stream()
            .filter(
                member ->
                    !Collections.disjoint(
                        member.getModifiers(), Set.of(JavaModifier.PUBLIC, JavaModifier.PROTECTED)))
            .flatMap(
                member ->
                    Stream.concat(
                        member.getAllInvolvedRawTypes().stream(),
                        member instanceof JavaCodeUnit code
                            ? code.getExceptionTypes().stream()
                            : Stream.empty()));
    Stream<JavaClass> ofSupertypes =
        Stream.concat(type.getSuperclass().stream(), type.getInterfaces().stream())
            .flatMap(supertype -> supertype.getAllInvolvedRawTypes().stream());
    return Stream.concat(ofMembers, ofSupertypes)
        .map(JavaClass::getBaseComponentType)
        .filter(
            shown ->
                shown
                        .getName()
                        .matches("(io\\.github\\.ytbeam|com\\.google|org\\.apache\\.hc)\\..*")
                    && !isApi(shown))
        .map(JavaClass::getSimpleName)
        .collect(toSet());
  }

  private static boolean isApi(JavaClass type) {
    return type.getName()
        .matches(
            "io\\.github\\.ytbeam\\.((dynamic|sorted|sorted\\.model|queue|statictable|random|changes)\\.)?(Yt|DeliveryGuarantee)[^.]*");
  }
}
