/** Internal: coders for what rests in checkpoints and savepoints. */
@NullMarked
package io.github.ytbeam.stored;

import org.jspecify.annotations.NullMarked;
