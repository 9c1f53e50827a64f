package io.github.ytbeam.it.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import com.google.common.base.Splitter;
import io.github.ytbeam.it.harness.Subprocess;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.rules.TemporaryFolder;

/** The released commit, as {@code build-release} leaves it, with {@link Jobs} compiled for it. */
public final class Release extends TemporaryFolder {
  private static final Path CLASSPATH = Path.of("target/release/classpath");

  private String classpath;

  @Override
  protected void before() throws Throwable {
    super.before();
    assertTrue("Run integration-tests/build-release first", Files.exists(CLASSPATH));
    String libraries = Files.readString(CLASSPATH).strip();
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    String[] arguments = {
      "-proc:none",
      "-encoding",
      "UTF-8",
      "-cp",
      libraries,
      "-sourcepath",
      "src/test/java",
      "-d",
      getRoot().toString(),
      "src/test/java/" + Jobs.class.getName().replace('.', '/') + ".java",
      "src/test/resources/release/ReleasedEncoding.java"
    };
    int status = ToolProvider.getSystemJavaCompiler().run(null, errors, errors, arguments);
    assertEquals(errors.toString(UTF_8), 0, status);
    classpath = getRoot() + File.pathSeparator + libraries;
  }

  /** Returns a loader of the release's classes, which sees none of this checkout's. */
  URLClassLoader classLoader() throws IOException {
    List<URL> urls = new ArrayList<>();
    for (String entry : Splitter.on(File.pathSeparator).split(classpath)) {
      urls.add(Path.of(entry).toUri().toURL());
    }
    return new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
  }

  /** Starts a job in a JVM that has none of this checkout's library. */
  Subprocess start(String... arguments) throws IOException {
    return new Subprocess(Subprocess.brief(classpath, Jobs.class.getName(), arguments));
  }
}
