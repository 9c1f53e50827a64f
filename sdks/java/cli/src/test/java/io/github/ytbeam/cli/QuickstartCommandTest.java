package io.github.ytbeam.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.hasItems;
import static org.hamcrest.Matchers.startsWith;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class QuickstartCommandTest {
  private static final String BY_NAME =
      "[{name=name;type=utf8;sort_order=ascending};{name=n;type=int8}]";

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void showsTheSample() {
    assertThat(
        Run.of("quickstart").succeeded(),
        hasItems(
            "200 rows written, 0 rejected",
            "hash id placed_at status total items gift city",
            "137529233058110406 10082 2025-03-14T12:29:42.397Z shipped 33.00 [\"scale\",\"mug\"]"
                + " null Zürich",
            "tablet rows transactions"));
  }

  @Test
  public void sharesATextKeyOutAmongTablets() throws IOException {
    Run run =
        quickstart(
            "s.yson",
            BY_NAME,
            "{\"name\":\"я\",\"n\":4}\n{\"name\":\"b\"}\n{\"name\":\"\"}\n{\"name\":\"a\\nb\"}");

    assertThat(
        run.succeeded(),
        hasItems(
            "\"\" null", "\"a\\nb\" null", "b null", "я 4", "0 1 1", "1 1 1", "2 1 1", "3 1 1"));
  }

  @Test
  public void showsValuesAsTheLineGaveThem() throws IOException {
    String schema =
        """
        [{name=u;type_v3=uuid;sort_order=ascending};{name=d;type=date};{name=t;type=datetime64};
         {name=i;type=interval};{name=f;type=float};{name=a;type=any};
         {name=s;type_v3={type_name=struct;members=[{name=on;type=date}]}};
         {name=m;type_v3={type_name=dict;key=utf8;value={type_name=decimal;precision=9;scale=8}}};
         {name=v;type_v3={type_name=variant;members=[{name=n;type=int8};{name=on;type=date}]}};
         {name=o;type_v3={type_name=optional;item={type_name=optional;item=date}}}]
        """;
    String line =
        """
        {"u":"f23e4567-e89b-82d3-a456-426614174000","d":"2025-03-14","t":"1950-01-02T03:04:05Z",\
        "i":"PT1H30M","f":0.1,"a":{"k":[1,null]},"s":{"on":"2000-02-29"},"m":{"x":-0.00000001},\
        "v":{"on":"2001-01-01"},"o":"2002-02-02"}
        """;

    assertThat(
        quickstart("s.yson", schema, line).succeeded(),
        hasItem(
            "f23e4567-e89b-82d3-a456-426614174000 2025-03-14 1950-01-02T03:04:05Z PT1H30M 0.1"
                + " {\"k\":[1,null]} {\"on\":\"2000-02-29\"} [[\"x\",-0.00000001]]"
                + " {\"on\":\"2001-01-01\"} 2002-02-02"));
  }

  @Test
  public void takesASchemaInJsonAndTellsOfRepeatedKeys() throws IOException {
    String schema =
        """
        \ufeff{"$attributes": {"strict": true, "unique_keys": true}, "$value": [\r
        {"name": "имя", "type": "utf8", "sort_order": "ascending"}, {"name": "n", "type": "int8"}]}
        """;

    Run run = quickstart("S.JSON", schema, "{\"имя\":\"a\",\"n\":2}\n{\"имя\":\"a\",\"n\":1}");

    assertThat(run.succeeded(), hasItems("имя n", "a 1"));
    assertThat(run.succeeded(), hasItem(startsWith("1 row written, 0 rejected, 1 merged")));
  }

  @Test
  public void anEmptyInputGivesAnEmptyTable() throws IOException {
    assertThat(
        quickstart("s.yson", BY_NAME, "").succeeded(), hasItem("0 rows written, 0 rejected"));
  }

  @Test
  public void mistakesAreNamed() throws IOException {
    quickstart("s.yson", "[\n{name=имя}\n]", "").failedWith("s.yson", "line 2");
    quickstart("s.yson", "[{name=a;type=int64}]", "").failedWith("has no key");
    quickstart("s.yson", BY_NAME.replace("int8", "integer"), "").failedWith("s.yson", "integer");
    quickstart("s.yson", BY_NAME, "{\"name\":1}").failedWith("Line 1", "column \"name\"");
    Run.of("quickstart", "--ytProxy=127.0.0.1:1").failedWith("Unknown option --ytProxy");
    Run.of("quickstart", "--input=/dev/null").failedWith("regular file");
  }

  private Run quickstart(String schemaName, String schema, String lines) throws IOException {
    Path root = folder.getRoot().toPath();
    return Run.of(
        "quickstart",
        "--schema=" + Files.writeString(root.resolve(schemaName), schema),
        "--input=" + Files.writeString(root.resolve("in.jsonl"), lines));
  }
}
