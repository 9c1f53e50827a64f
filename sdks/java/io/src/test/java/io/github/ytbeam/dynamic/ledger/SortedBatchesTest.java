package io.github.ytbeam.dynamic.ledger;

import static java.util.stream.Collectors.toSet;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.lessThanOrEqualTo;
import static org.hamcrest.Matchers.not;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotEquals;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import io.github.ytbeam.batch.Block;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.batch.StoredColumn;
import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.yson.PackedValues;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.Test;

public class SortedBatchesTest {
  @Test
  public void batchesDependOnlyOnWhichRowsThereAre() throws IOException {
    List<Long> ids =
        new ArrayList<>(LongStream.range(0, 25_000).map(n -> n % 7000).boxed().toList());
    List<String> digests = digests(ids, 1000, "");

    Collections.shuffle(ids, new Random(1));
    assertEquals(digests, digests(ids, 333, ""));
    assertThat(digests, hasSize(3));
    ids.set(0, -1L);
    assertNotEquals(digests, digests(ids, 333, ""));
  }

  @Test
  public void aGroupTooLargeForMemoryIsSortedOnDisk() throws IOException {
    List<Long> ids = new ArrayList<>(LongStream.range(0, 600).map(n -> n / 2).boxed().toList());
    String note = "x".repeat(100_000);
    List<String> digests = digests(ids, 10, note);
    Collections.shuffle(ids, new Random(2));
    assertEquals(digests, digests(ids, 7, note));

    Set<Path> before = sortFiles();
    Multiset<Long> seen = HashMultiset.create();
    try (SortedBatches batches = new SortedBatches()) {
      batches.sort(blocks(ids, 10, note));
      assertThat(Sets.difference(sortFiles(), before), not(empty()));
      assertThat(batches.heldBytes(), lessThanOrEqualTo(10L << 20));
      batches.forEachRemaining(
          batch -> batch.changes().forEach(row -> seen.add(Counters.idOf(row))));
    }
    assertEquals(HashMultiset.create(ids), seen);
    assertThat(Sets.difference(sortFiles(), before), empty());
  }

  @Test
  public void theOrderOfAMapsEntriesIsNoDifference() {
    String dict = "{type_name=dict;key=string;value=int64}";
    String pairs = "{type_name=list;item={type_name=tuple;elements=[{type=string};{type=int64}]}}";

    assertEquals(digest("yson", "{a=1;b={c=2;d=3}}"), digest("yson", "{b={d=3;c=2};a=1}"));
    assertEquals(digest(dict, "[[a;1];[b;2]]"), digest(dict, "[[b;2];[a;1]]"));
    assertNotEquals(digest(dict, "[[a;1];[b;2]]"), digest(dict, "[[a;2];[b;1]]"));
    assertNotEquals(digest(pairs, "[[a;1];[b;2]]"), digest(pairs, "[[b;2];[a;1]]"));
  }

  private static String digest(String type, String value) {
    StoredColumn column =
        new StoredColumn(0, "v", ColumnType.parse(YsonParser.parse(type)), false, null);
    return HexFormat.of()
        .formatHex(
            RowDigest.of(
                new Change(
                    TableRef.ONLY,
                    YtWriteMode.UPDATE,
                    List.of(column),
                    PackedValues.of(List.of(YsonParser.parse(value))),
                    "",
                    0)));
  }

  private static List<String> digests(List<Long> ids, int blockSize, String note)
      throws IOException {
    List<String> digests = new ArrayList<>();
    try (SortedBatches batches = new SortedBatches()) {
      batches.sort(blocks(ids, blockSize, note));
      batches.forEachRemaining(batch -> digests.add(Progress.START.identify(batch, 0).digest()));
    }
    return digests;
  }

  private static List<Block> blocks(List<Long> ids, int size, String note) {
    return Lists.transform(Lists.partition(ids, size), some -> Counters.block(some, note));
  }

  private static Set<Path> sortFiles() throws IOException {
    try (Stream<Path> files = Files.list(Path.of(System.getProperty("java.io.tmpdir")))) {
      return files.filter(file -> file.toString().contains("ytbeam-sort-")).collect(toSet());
    }
  }
}
