package io.github.ytbeam.protocol.yson;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.Test;

public class MapShapeTest {
  private static final List<String> KEYS = List.of("id", "i", "имя", "");

  @Test
  public void aShapedMapIsWrittenAndComparedAsAPlainOne() {
    Map<String, Yson> plain = new LinkedHashMap<>();
    KEYS.forEach(key -> plain.put(key, Yson.of(plain.size())));
    Yson shaped = new MapShape(KEYS).of(List.copyOf(plain.values()));

    assertEquals(Yson.of(plain), shaped);
    assertEquals(shaped, Yson.of(plain));
    assertEquals(Yson.of(plain).hashCode(), shaped.hashCode());
    assertArrayEquals(YsonBinary.write(Yson.of(plain)), YsonBinary.write(shaped));
    assertEquals(shaped, YsonParser.parse(YsonBinary.write(Yson.of(plain))));
    assertThrows(UnsupportedOperationException.class, () -> shaped.asMap().remove("id"));
  }

  @Test
  public void rowsThatResembleTheFirstAreReadAsWritten() {
    Random random = new Random(1);
    for (int round = 0; round < 2000; round++) {
      List<Yson> rows = new ArrayList<>();
      for (int i = 0; i < 5; i++) {
        rows.add(i > 0 && random.nextInt(10) == 0 ? Yson.entity() : row(random));
      }
      byte[] written = YsonBinary.writeFragment(rows);

      List<Yson> read = new YsonParser(written).readFragment();

      assertEquals(rows, read);
      assertArrayEquals(written, YsonBinary.writeFragment(read));
    }
  }

  @Test
  public void laterRowsMeetTheSameChecksAsTheFirst() {
    Yson row = new MapShape(List.of("a")).of(List.of(Yson.of(1)));
    byte[] two = YsonBinary.writeFragment(List.of(row, row));
    YsonBinary repeatedKey = new YsonBinary().put(Arrays.copyOf(two, two.length - 2));
    repeatedKey.node(Yson.of("a")).put('=').int64(2).put('}');

    assertEquals(2, new YsonParser(two, 1, 4).readFragment().size());
    assertThrows(YsonException.class, new YsonParser(two, 1, 3)::readFragment);
    assertThrows(YsonException.class, new YsonParser(repeatedKey.toByteArray())::readFragment);
    assertThrows(
        YsonException.class, new YsonParser(Arrays.copyOf(two, two.length - 2))::readFragment);
  }

  private static Yson row(Random random) {
    List<String> keys = new ArrayList<>(KEYS);
    if (random.nextInt(4) == 0) {
      Collections.shuffle(keys, random);
    }
    Map<String, Yson> row = new LinkedHashMap<>();
    keys.subList(0, random.nextBoolean() ? 3 : random.nextInt(5))
        .forEach(key -> row.put(key, Yson.of(random.nextLong())));
    return Yson.of(row);
  }
}
