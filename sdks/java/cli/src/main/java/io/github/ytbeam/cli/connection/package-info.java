/** How the commands reach a cluster. */
@NullMarked
package io.github.ytbeam.cli.connection;

import org.jspecify.annotations.NullMarked;
