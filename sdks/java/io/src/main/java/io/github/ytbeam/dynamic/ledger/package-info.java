/**
 * Internal: the exactly-once protocol, as plain classes. A shard's batches are numbered, and each
 * commits with a marker in a ledger table, which is read in the transaction that writes it.
 */
@NullMarked
package io.github.ytbeam.dynamic.ledger;

import org.jspecify.annotations.NullMarked;
