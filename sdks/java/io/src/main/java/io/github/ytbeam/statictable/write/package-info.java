/** Internal: the stages that write static tables. */
@NullMarked
package io.github.ytbeam.statictable.write;

import org.jspecify.annotations.NullMarked;
