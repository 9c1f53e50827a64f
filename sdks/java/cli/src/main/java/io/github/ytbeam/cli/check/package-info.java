/** The command that tries each feature on a user's cluster. */
@NullMarked
package io.github.ytbeam.cli.check;

import org.jspecify.annotations.NullMarked;
