/**
 * Internal: the limits on how much a worker sends and holds: the user's rate for the whole job, one
 * that adapts to an overloaded tablet, and the JVM's budgets of memory and threads. It uses only
 * the packages {@code retry} and {@code connection}.
 */
@NullMarked
package io.github.ytbeam.rate;

import org.jspecify.annotations.NullMarked;
