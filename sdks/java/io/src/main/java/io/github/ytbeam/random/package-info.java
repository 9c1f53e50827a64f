/** A source of random rows. */
@NullMarked
package io.github.ytbeam.random;

import org.jspecify.annotations.NullMarked;
