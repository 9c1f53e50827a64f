/** Internal: the rows of static tables, as immutable values that know nothing of Cypress. */
@NullMarked
package io.github.ytbeam.emulator.statictable;

import org.jspecify.annotations.NullMarked;
