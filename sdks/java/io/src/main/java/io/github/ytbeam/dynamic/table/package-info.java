/** Internal: what a worker knows of a sorted table, and which shard a key belongs to. */
@NullMarked
package io.github.ytbeam.dynamic.table;

import org.jspecify.annotations.NullMarked;
