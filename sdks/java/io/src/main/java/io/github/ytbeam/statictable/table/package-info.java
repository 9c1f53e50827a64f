/** Internal: what reading and writing static tables share. */
@NullMarked
package io.github.ytbeam.statictable.table;

import org.jspecify.annotations.NullMarked;
