package io.github.ytbeam.sql;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.not;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import io.github.ytbeam.frontend.OptionName;
import java.util.List;
import org.junit.Before;
import org.junit.Test;

/** How options are spelt, by the user and in messages. */
public class WordingTest extends SqlFixture {
  @Before
  public void createTable() {
    emulator.createTable(
        "//t", "[{name=id;type=int64;sort_order=ascending};{name=seen;type=datetime}]");
  }

  @Test
  public void aWorkerNamesThePropertyWhileTheLauncherStillSpeaksJava() {
    String insert = "INSERT INTO t VALUES (1, '2025-03-14T09:00:00.5Z')";

    RuntimeException failure =
        assertThrows(
            RuntimeException.class, () -> run(insert, declare("t", "id BIGINT, seen VARCHAR", "")));

    assertThat(failure.getMessage(), containsString("truncate_times would cut it"));
    assertThat(failure.getMessage(), not(containsString("()")));
    assertEquals("withTruncateTimes()", OptionName.TRUNCATE_TIMES.toString());
  }

  @Test
  public void keysAndPlaceholdersMayBePlainJson() {
    emulator.insertRows("//t", "{id=1};{id=2};{id=3}");
    String range = ", \"from_key\": [2], \"predicate\": \"id < {i}\", \"placeholders\": {\"i\": 3}";

    assertEquals(List.of("{id=2}"), run("SELECT id FROM t", declare("t", "id BIGINT", range)));
    assertFails(
        "from_key has [2.5] where it needs the same JSON as a string",
        "SELECT id FROM t",
        declare("t", "id BIGINT", ", \"from_key\": [2.5]"));
  }
}
