/** Internal: the stages that read static tables. */
@NullMarked
package io.github.ytbeam.statictable.read;

import org.jspecify.annotations.NullMarked;
