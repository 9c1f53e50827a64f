/** Internal: the Java values that stand for those of a table. */
@NullMarked
package io.github.ytbeam.emulator.values;

import org.jspecify.annotations.NullMarked;
