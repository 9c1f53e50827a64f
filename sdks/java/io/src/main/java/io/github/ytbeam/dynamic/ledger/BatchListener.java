package io.github.ytbeam.dynamic.ledger;

import io.github.ytbeam.batch.BadRowException;

/** Hears of batches that the ledger records as wholly committed. */
@FunctionalInterface
public interface BatchListener {
  void recorded(SealedBatch batch, Marker marker) throws BadRowException;
}
