/** What the sinks for dynamic tables share. Its subpackages are internal. */
@NullMarked
package io.github.ytbeam.dynamic;

import org.jspecify.annotations.NullMarked;
