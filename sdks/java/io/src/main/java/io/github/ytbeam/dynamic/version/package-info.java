/** Internal: lets only the highest version of a row stand, deleted or not. */
@NullMarked
package io.github.ytbeam.dynamic.version;

import org.jspecify.annotations.NullMarked;
