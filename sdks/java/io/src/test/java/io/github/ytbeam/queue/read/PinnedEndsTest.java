package io.github.ytbeam.queue.read;

import static org.junit.Assert.assertEquals;

import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.util.Map;
import org.junit.Test;

public class PinnedEndsTest {
  /** A change here needs a new version, and a way from the old. */
  @Test
  public void theStoredFormat() {
    PinnedEnds.Pin pin = new PinnedEnds.Pin("l", Map.of(0, 5L), Map.of(0, 9L, 1, 0L));
    Yson stored =
        YsonParser.parse("{version=1;launch=l;consumed={\"0\"=5};ends={\"0\"=9;\"1\"=0}}");

    assertEquals(stored, pin.toYson());
    assertEquals(pin, PinnedEnds.Pin.parse(stored));
  }
}
