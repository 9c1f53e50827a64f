/** Connectors for queues, which are ordered dynamic tables. */
@NullMarked
package io.github.ytbeam.queue;

import org.jspecify.annotations.NullMarked;
