package io.github.ytbeam.dynamic.ledger;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.protocol.yson.Yson;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.util.CoderUtils;

/**
 * Finishes a shard whose input has ended.
 *
 * <p>Its last batches are in no checkpoint, and a replay would group their rows differently. So the
 * ledger fixes them first: they are staged there, and a manifest names them. A replay finds the
 * manifest, checks that it has the same rows, and finishes the staged batches in place of its own.
 */
@Internal
public final class ShardCloser {
  private static final int PART_BYTES = 4 << 20;
  private static final int MAX_PARTS_IN_TRANSACTION = 1000;
  private static final SealedBatch.Coder CODER = new SealedBatch.Coder();

  private final ShardLog log;
  private final ShardId shard;
  private final YtClient client;
  private final Entries entries;
  private final String attempt = UUID.randomUUID().toString();

  public ShardCloser(ShardLog log) {
    this.log = log;
    this.shard = log.shard();
    this.client = log.ledger().client();
    this.entries = log.ledger().entriesOf(shard.run());
  }

  /**
   * Commits all that is left of the shard.
   *
   * @param pending the batches that {@code progress} does not record as settled, in order
   * @param done is told once of each committed batch, be it pending or staged in place of those
   */
  public void close(Progress progress, List<SealedBatch> pending, BatchListener done)
      throws IOException, InterruptedException, BadRowException {
    Head.Manifest manifest = manifest(progress, pending);
    if (!manifest.total().equals(progress.total())) {
      throw LedgerException.diverged(
          shard,
          String.format(
              "the input ended once with %d rows, and now ends with %d that differ",
              manifest.total().rows(), progress.total().rows()));
    }
    reportUnstaged(
        pending.stream().filter(batch -> batch.sequence() < manifest.first()).toList(), done);
    if (manifest.attempt().equals(attempt)) {
      log.commitStaged(
          pending.stream().filter(batch -> batch.sequence() >= manifest.first()).toList(), done);
    } else {
      finishOthers(manifest, Math.max(manifest.first(), progress.settled()), done);
    }
  }

  /**
   * Commits the batches that another attempt has staged, loading a transaction's worth at a time.
   */
  private void finishOthers(Head.Manifest manifest, long first, BatchListener done)
      throws IOException, InterruptedException, BadRowException {
    for (long next = first; next < manifest.end(); ) {
      List<SealedBatch> loaded = new ArrayList<>();
      long bytes = 0;
      while (next < manifest.end()
          && loaded.size() < log.joinLimits().maxBatches()
          && bytes < log.joinLimits().maxBytes()) {
        loaded.add(load(manifest.attempt(), next++));
        bytes += Iterables.getLast(loaded).bytes();
      }
      log.commitStaged(loaded, done);
    }
  }

  /** Reports the batches that callbacks committed before the manifest was written. */
  private void reportUnstaged(List<SealedBatch> batches, BatchListener done)
      throws IOException, InterruptedException, BadRowException {
    if (batches.isEmpty()) {
      return;
    }
    List<BatchIdentity> identities = Lists.transform(batches, SealedBatch::identity);
    List<Marker> markers = log.retried("read " + name(), () -> log.recorded(identities));
    if (markers.size() < batches.size()) {
      throw LedgerException.diverged(
          shard, "batch " + identities.get(markers.size()).sequence() + " differs");
    }
    for (int i = 0; i < markers.size(); i++) {
      done.recorded(batches.get(i), markers.get(i));
    }
  }

  /** Returns the shard's manifest. If there is none yet, stages the batches and writes one. */
  private Head.Manifest manifest(Progress progress, List<SealedBatch> pending)
      throws IOException, InterruptedException {
    Head head = log.retried("read " + name(), () -> log.readHead(client::lookupRows, progress));
    if (head.manifest() != null) {
      return head.manifest();
    }
    stage(pending.stream().filter(batch -> batch.sequence() >= head.next()).toList());
    ShardLog.HeadChange close =
        now -> {
          if (now.manifest() != null) {
            return now;
          }
          // A worker given up for dead, or a job restored by mistake, must not end a run that has
          // gone on without it.
          checkHistory(now, progress, pending);
          return now.closedBy(attempt, progress);
        };
    return requireNonNull(
        log.retried("close " + name(), () -> log.updateHead(progress, close)).manifest());
  }

  /** Fails unless the batches that the head records are the same as this attempt's. */
  private void checkHistory(Head head, Progress progress, List<SealedBatch> pending)
      throws LedgerException {
    Optional<BatchIdentity> next =
        pending.stream()
            .map(SealedBatch::identity)
            .filter(s -> s.sequence() == head.next())
            .findAny();
    if (head.next() > progress.sealed()
        || !head.total().equals(next.map(BatchIdentity::before).orElse(progress.total()))
        || (head.begun() != null
            && !head.begun().equals(next.map(BatchIdentity::digest).orElse(null)))) {
      throw LedgerException.diverged(shard, "the batches up to number " + head.next() + " differ");
    }
  }

  /** Writes batches to the ledger in parts. Small parts share a transaction, to save commits. */
  private void stage(List<SealedBatch> batches) throws IOException, InterruptedException {
    Map<Yson, Yson> parts = new LinkedHashMap<>();
    int held = 0;
    for (SealedBatch batch : batches) {
      byte[] bytes = CoderUtils.encodeToByteArray(CODER, batch);
      for (int from = 0; from < bytes.length; from += PART_BYTES) {
        int to = Math.min(bytes.length, from + PART_BYTES);
        if (held + to - from > PART_BYTES || parts.size() == MAX_PARTS_IN_TRANSACTION) {
          flush(parts);
          held = 0;
        }
        parts.put(
            entries.staged(shard.index(), attempt, batch.sequence(), from / PART_BYTES),
            Yson.of(
                ImmutableMap.of(
                    "data", Yson.of(Arrays.copyOfRange(bytes, from, to)),
                    "last", Yson.of(to == bytes.length))));
        held += to - from;
      }
    }
    flush(parts);
  }

  private void flush(Map<Yson, Yson> parts) throws IOException, InterruptedException {
    if (!parts.isEmpty()) {
      List<Modification> write = List.of(entries.write(parts));
      log.retried(
          "stage " + name(),
          () -> {
            client.commit(write, Atomicity.FULL);
            return true;
          });
      parts.clear();
    }
  }

  private SealedBatch load(String stagedBy, long sequence)
      throws IOException, InterruptedException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (int index = 0; ; index++) {
      List<Yson> key = List.of(entries.staged(shard.index(), stagedBy, sequence, index));
      Yson part =
          log.retried("read " + name(), () -> entries.read(client::lookupRows, key).get(0))
              .orElseThrow(
                  () -> log.ledger().lost(shard.run(), "a staged batch of " + name() + " is gone"));
      bytes.writeBytes(part.get("data").asBytes());
      if (part.get("last").asBoolean()) {
        return CoderUtils.decodeFromByteArray(CODER, bytes.toByteArray());
      }
    }
  }

  private String name() {
    return "shard " + shard.index();
  }
}
