/** Puts the connectors' messages in the words of the command line. */
@NullMarked
package io.github.ytbeam.cli.wording;

import org.jspecify.annotations.NullMarked;
