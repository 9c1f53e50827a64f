/**
 * Internal: the comparison of a collection with the rows of a scan. Both go through the sink's
 * encoder, so a row is equal exactly if writing the element would not change it.
 */
@NullMarked
package io.github.ytbeam.sorted.diff;

import org.jspecify.annotations.NullMarked;
