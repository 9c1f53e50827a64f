/**
 * Internal: gives a table the rows that its changes would leave in the order of their versions. It
 * may use {@code dynamic.table} and what all connectors share, but no stage.
 */
@NullMarked
package io.github.ytbeam.dynamic.version;

import org.jspecify.annotations.NullMarked;
