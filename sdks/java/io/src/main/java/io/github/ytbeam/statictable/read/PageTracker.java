package io.github.ytbeam.statictable.read;

import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.transforms.splittabledofn.OffsetRangeTracker;

/**
 * Tracks row indexes that are claimed a page at a time. A claim takes all the rows up to an index,
 * or as many of them as a split has left, so the reader must look at the range after each claim.
 */
final class PageTracker extends OffsetRangeTracker {
  PageTracker(OffsetRange range) {
    super(range);
  }

  @Override
  public boolean tryClaim(Long last) {
    long next = lastClaimedOffset == null ? range.getFrom() : lastClaimedOffset + 1;
    return super.tryClaim(next < range.getTo() ? Math.min(last, range.getTo() - 1) : last);
  }
}
