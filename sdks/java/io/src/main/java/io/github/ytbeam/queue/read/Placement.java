package io.github.ytbeam.queue.read;

import io.github.ytbeam.client.Queues;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Gives new partitions their cursors. */
record Placement(QueueRead read, QueueClient client, QueueState queue, Start start) {
  /** For tablets that were there when the read began. */
  List<Cursor> ofFirst(List<Integer> tablets) throws IOException, InterruptedException {
    if (tablets.isEmpty()) {
      return List.of();
    }
    QueueCheck.startProblem(start, queue)
        .ifPresent(
            problem -> {
              throw new IllegalStateException("Cannot read " + queue.path() + ": " + problem);
            });
    List<Optional<Long>> offsets = consumed(tablets);
    List<Queues.Extent> extents = client.ask(yt -> yt.queues().extents(queue.pathById(), tablets));
    List<Cursor> cursors = new ArrayList<>();
    for (int i = 0; i < tablets.size(); i++) {
      Queues.Extent extent = extents.get(i);
      Cursor.Builder cursor =
          ofAdded(tablets.get(i)).toBuilder().end(read.finite() ? extent.end() : Cursor.ENDLESS);
      if (start.kind() == Start.Kind.LATEST) {
        cursor.offset(extent.end());
      } else if (offsets.get(i).isPresent()) {
        cursor.offset(offsets.get(i).orElseThrow());
      } else {
        cursor.offset(extent.trimmed()).startsBy(extent.end());
      }
      cursors.add(cursor.build());
    }
    return cursors;
  }

  /** For a tablet that came later, none of whose rows may be missed. */
  Cursor ofAdded(int tablet) {
    return Cursor.at(Origin.of(read.source(), queue), tablet).notBefore(start.notBefore()).build();
  }

  private List<Optional<Long>> consumed(List<Integer> tablets)
      throws IOException, InterruptedException {
    String path = read.consumer();
    if (start.kind() != Start.Kind.CONSUMER || path == null) {
      return Collections.nCopies(tablets.size(), Optional.empty());
    }
    return client.ask(
        yt -> {
          QueueConsumer consumer = new QueueConsumer(yt, path, queue.path());
          return consumer.offsets(consumer.clusterName(), tablets);
        });
  }
}
