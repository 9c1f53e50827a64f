/** Internal: scans, lookups and the service log. */
@NullMarked
package io.github.ytbeam.sorted.read;

import org.jspecify.annotations.NullMarked;
