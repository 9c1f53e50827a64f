/** Internal: the benchmark. */
@NullMarked
package io.github.ytbeam.examples.benchmark;

import org.jspecify.annotations.NullMarked;
