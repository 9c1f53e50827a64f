package io.github.ytbeam.it.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.Futures;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.Header;
import java.io.Closeable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Passes Debezium's events on to Kafka unchanged, with their headers, as Kafka Connect would. */
final class KafkaPublisher implements Closeable {
  private final KafkaProducer<byte[], byte[]> producer;
  private final Map<String, Long> lastOffsets = new ConcurrentHashMap<>();

  KafkaPublisher(KafkaBroker kafka) {
    producer =
        new KafkaProducer<>(
            Map.<String, Object>of(
                "bootstrap.servers",
                kafka.address(),
                // A new topic may refuse its first batch, which a later one must not overtake.
                "max.in.flight.requests.per.connection",
                1,
                "batch.size",
                1 << 19),
            new ByteArraySerializer(),
            new ByteArraySerializer());
  }

  /** Returns once the broker has all of them. */
  void publish(List<ChangeEvent<String, String>> events) {
    List<Future<RecordMetadata>> replies = new ArrayList<>();
    for (ChangeEvent<String, String> event : events) {
      ProducerRecord<byte[], byte[]> record =
          new ProducerRecord<>(event.destination(), bytes(event.key()), bytes(event.value()));
      for (Header<String> header : event.<String>headers()) {
        record.headers().add(header.getKey(), bytes(header.getValue()));
      }
      replies.add(producer.send(record));
    }
    for (Future<RecordMetadata> reply : replies) {
      RecordMetadata stored = Futures.getUnchecked(reply);
      lastOffsets.put(stored.topic(), stored.offset());
    }
  }

  long lastOffset(String topic) {
    return lastOffsets.getOrDefault(topic, -1L);
  }

  @Override
  public void close() {
    producer.close();
  }

  private static byte[] bytes(String text) {
    return text == null ? null : text.getBytes(UTF_8);
  }
}
