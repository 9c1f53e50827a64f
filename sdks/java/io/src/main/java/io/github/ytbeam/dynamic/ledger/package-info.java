/**
 * Internal: the exactly-once protocol, as plain classes with no {@code DoFn}. It may use {@code
 * dynamic.table} and what all connectors share, but no stage, and writes to the user's table only
 * through {@link io.github.ytbeam.dynamic.ledger.BatchTarget}.
 *
 * <p>Each element takes effect once because it belongs to exactly one numbered batch, and that
 * batch commits at most once and at least once. Where one of these can no longer be shown, the job
 * fails.
 *
 * <h2>Every attempt has the same batches</h2>
 *
 * <p>A run's shards are pinned in the ledger when it begins. They are also kept in the runner's
 * state with the run's id, so that a restored job finds both.
 *
 * <p>A stream's batch commits only after its bundle finalization callback. The runner calls back
 * once the batch is in durable state, and never replays those elements afterwards. Before that, a
 * replay could put other rows under the same number. Commits from a timer, behind a reshuffle or
 * behind {@code RequiresStableInput} lack this proof, and can each lose and double rows on Flink.
 *
 * <p>When a stream ends or is drained, no callback can be awaited, so {@code ShardCloser} fixes the
 * last batches in the ledger instead. A drain that is repeated before any new input comes therefore
 * finishes exactly.
 *
 * <p>Bounded input uses no callbacks, since batch runners have none to rely on. {@code
 * SortedBatches} sorts each shard and cuts it at 10,000 rows or 10 MiB, so a retry makes the same
 * batches. Nothing commits until all the input has been read, and its digest recorded or compared.
 *
 * <h2>A batch commits at most once</h2>
 *
 * <p>Rows commit in one transaction with their batch's marker and their shard's head, and that
 * transaction first reads both. An earlier commit is either seen by the read or in conflict with
 * the write. This holds however late a commit lands, and for a worker that was given up for dead.
 *
 * <p>Consecutive batches may share a transaction, and are tried one by one if the server refuses
 * it. A batch takes several transactions if it exceeds the batch limits, or is halved to find a
 * refused row. Each of them records the next row and the rejected ones in the marker, and a repeat
 * goes on from there.
 *
 * <h2>A batch commits at least once</h2>
 *
 * <p>A stream's batch stays in the runner's state until its marker has been seen, and is reported
 * only then. A runner may drop a callback, so a timer asks again, for at most 16 MiB of batches
 * each time. A shard's batches commit in the order of their numbers. Its last bundle ends only when
 * all its markers exist; otherwise the bundle fails, and the runner repeats it.
 *
 * <h2>What fails the job</h2>
 *
 * <p>A marker holds a digest of its rows and of all before them. Other rows under the same number,
 * as after a restore from an old checkpoint, show as another digest.
 *
 * <p>A missing marker means "not committed" only while the ledger is whole. So a run records the
 * object ids of its ledger and its tables, and with a table per element each table records its
 * ledgers in the attribute {@code ytbeam_ledgers}. An idle shard rewrites its head after at most 5%
 * of the retention, and the sink gives up on a batch at 90% of it.
 *
 * <p>A run is on record before its first commit, so a new launch cannot silently take its place.
 */
@NullMarked
package io.github.ytbeam.dynamic.ledger;

import org.jspecify.annotations.NullMarked;
