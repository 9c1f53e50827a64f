package io.github.ytbeam.sorted.diff;

import static org.junit.Assert.assertEquals;

import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.yson.YsonParser;
import org.junit.Test;

public class DictOrderTest {
  private static final String DICT = "{type_name=dict;key=string;value=int64}";

  @Test
  public void aDictIsFoundWithinEachKindOfType() {
    assertSortedWithin("%s", "{type_name=optional;item=%s}");
    assertSortedWithin("[%s]", "{type_name=optional;item={type_name=optional;item=%s}}");
    assertSortedWithin("%s", "{type_name=tagged;tag=t;item=%s}");
    assertSortedWithin("[#;%s]", "{type_name=list;item={type_name=optional;item=%s}}");
    assertSortedWithin("[1;%s]", "{type_name=tuple;elements=[{type=int64};{type=%s}]}");
    assertSortedWithin("[1;%s]", "{type_name=variant;elements=[{type=int64};{type=%s}]}");
    assertSortedWithin(
        "[b;%s]", "{type_name=variant;members=[{name=a;type=int64};{name=b;type=%s}]}");
    assertSortedWithin("{a=%s}", "{type_name=struct;members=[{name=a;type=%s}]}");
    assertSortedWithin("[[k;%s]]", "{type_name=dict;key=string;value=%s}");
  }

  private static void assertSortedWithin(String value, String type) {
    assertEquals(
        YsonParser.parse(value.replace("%s", "[[a;2];[a;1];[b;0]]")),
        DictOrder.sorted(
            YsonParser.parse(value.replace("%s", "[[b;0];[a;2];[a;1]]")),
            ColumnType.parse(YsonParser.parse(type.replace("%s", DICT)))));
  }
}
