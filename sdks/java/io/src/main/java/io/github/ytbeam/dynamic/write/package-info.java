/** Internal: the stages of a write, one to a file. */
@NullMarked
package io.github.ytbeam.dynamic.write;

import org.jspecify.annotations.NullMarked;
