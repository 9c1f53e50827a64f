/**
 * Internal: the stages that replace the commit stage under exactly-once. They fix a run's shards
 * and batches in the runner's state, and commit through {@code dynamic.ledger}. They may use the
 * commit stage's writer and threads. The ledger's package says why this is correct.
 */
@NullMarked
package io.github.ytbeam.dynamic.write.once;

import org.jspecify.annotations.NullMarked;
