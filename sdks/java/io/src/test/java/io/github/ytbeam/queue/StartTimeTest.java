package io.github.ytbeam.queue;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.Test;
import org.junit.function.ThrowingRunnable;

public class StartTimeTest {
  private static final long NOON = 1_715_947_200_000L;

  @Test
  public void textIsReadByThePatternAndThenAsSeconds() {
    assertEquals(NOON + 5, parse("2024-05-17T15:00:00.005+03:00"));
    assertEquals(NOON, parse(" 2024-05-17T12:00:00.000Z\n"));
    assertEquals(NOON, parse("1715947200"));
    assertEquals(NOON, StartTime.parse("1715947200", "dd.MM.yyyy HH:mm"));
    assertEquals(NOON, StartTime.parse("17.05.2024 12:00", "dd.MM.yyyy HH:mm"));
    assertEquals(NOON, StartTime.parse("1715947200", "yyyyMMdd"));
    assertEquals(NOON - 12 * 3_600_000, StartTime.parse("20240517", "yyyyMMdd"));
  }

  @Test
  public void whatIsMissingUnclearOrYetToComeIsRefused() {
    YtQueueRead read = YtQueueIO.read();
    assertRefused("is missing", () -> read.startingAt((Instant) null));
    assertRefused("is missing", () -> read.startingAt((String) null));
    assertRefused("is missing", () -> read.startingAt(" "));
    assertRefused("neither of the pattern", () -> read.startingAt("yesterday"));
    assertRefused("neither of the pattern", () -> read.startingAt("-5"));
    assertRefused("neither of the pattern", () -> read.startingAt("2024-02-30T00:00:00.000Z"));
    assertRefused(
        "neither of the pattern", () -> read.startingAt("2024-05-17 03:00", "yyyy-MM-dd hh:mm"));
    assertRefused("for a date", () -> read.startingAt("20250314"));
    assertRefused("neither of the pattern", () -> read.startingAt("20250230", "yyyyMMdd"));
    assertRefused("neither of the pattern", () -> read.startingAt("2025023012", "yyyyMMddHH"));
    assertRefused("is invalid", () -> read.startingAt("1", "yyyy-bb"));
    assertRefused("in the future", () -> read.startingAt("2999-01-01T00:00:00.000Z"));
    assertRefused("not milliseconds", () -> read.startingAt(String.valueOf(NOON)));
    assertRefused(
        "in the future", () -> read.startingAt(Instant.now().plus(Duration.standardMinutes(1))));
  }

  private static long parse(String text) {
    return StartTime.parse(text, StartTime.DEFAULT_PATTERN);
  }

  private static void assertRefused(String message, ThrowingRunnable call) {
    assertThat(
        assertThrows(IllegalArgumentException.class, call).getMessage(), containsString(message));
  }
}
