/**
 * Mirrors a database from its change events; start at {@link io.github.ytbeam.changes.YtChangesIO}.
 * It builds on the sink in {@code dynamic}, and uses no other connector.
 *
 * @serial exclude
 */
@NullMarked
package io.github.ytbeam.changes;

import org.jspecify.annotations.NullMarked;
