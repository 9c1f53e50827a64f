/** Internal: rows on their way to a table, as encoded, packed into blocks and merged. */
@NullMarked
package io.github.ytbeam.batch;

import org.jspecify.annotations.NullMarked;
