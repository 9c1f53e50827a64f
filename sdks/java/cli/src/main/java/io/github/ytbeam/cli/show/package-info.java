/** Prints rows for people to read. */
@NullMarked
package io.github.ytbeam.cli.show;

import org.jspecify.annotations.NullMarked;
