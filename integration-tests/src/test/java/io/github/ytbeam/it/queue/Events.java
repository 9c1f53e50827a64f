package io.github.ytbeam.it.queue;

import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;
import static org.junit.Assert.assertEquals;

import com.google.common.collect.Ordering;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.it.harness.TestCluster;
import io.github.ytbeam.queue.YtQueueIO;
import io.github.ytbeam.queue.YtQueueRead;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;

/** A queue of numbered events, each of whose values follow from its number. */
final class Events {
  static final String PATH = rooted("//home/shop/events");
  static final String CONSUMER = rooted("//home/shop/consumer");
  static final String QUEUE_SCHEMA =
      "[{name=n;type=int64;required=%true};{name=user;type=utf8};{name=\"$timestamp\";type=uint64}]";
  static final Schema SCHEMA =
      Schema.builder().addInt64Field("n").addNullableStringField("user").build();

  private Events() {}

  static YtQueueRead read(YtConnection connection) {
    return YtQueueIO.read()
        .withConnection(connection)
        .from(PATH)
        .withBackoffDuration(Duration.millis(10))
        .withPollPeriod(Duration.millis(50))
        .withTabletRefreshPeriod(Duration.millis(200));
  }

  static Row row(long n) {
    return Row.withSchema(SCHEMA).addValues(n, "user " + n % 100).build();
  }

  static PCollection<Row> of(PCollection<Long> numbers) {
    return numbers
        .apply(MapElements.into(TypeDescriptors.rows()).via(Events::row))
        .setRowSchema(SCHEMA);
  }

  /** Returns the events from one number up to another, as a list fragment for one tablet. */
  static String yson(int tablet, long from, long to) {
    return LongStream.range(from, to)
        .mapToObj(
            n -> "{\"$tablet_index\"=" + tablet + ";n=" + n + ";user=\"user " + n % 100 + "\"}")
        .collect(joining(";"));
  }

  /** Returns the numbers of some ranges, each given by its start and its end. */
  static List<Long> numbers(long... ranges) {
    return IntStream.range(0, ranges.length / 2)
        .boxed()
        .flatMap(i -> LongStream.range(ranges[2 * i], ranges[2 * i + 1]).boxed())
        .sorted()
        .toList();
  }

  static void assertRead(Collection<Row> rows, long... ranges) {
    assertEquals(
        numbers(ranges).stream().map(Events::row).toList(),
        rows.stream().sorted(comparing(row -> row.getInt64("n"))).toList());
  }

  static List<Long> stored(TestCluster cluster) {
    List<Long> numbers = new ArrayList<>();
    for (Map<String, Object> row : cluster.readTable(PATH)) {
      long n = (Long) row.get("n");
      assertEquals(row(n).getString("user"), row.get("user"));
      numbers.add(n);
    }
    return Ordering.natural().sortedCopy(numbers);
  }
}
