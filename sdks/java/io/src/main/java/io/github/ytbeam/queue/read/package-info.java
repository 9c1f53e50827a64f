/** Internal: the stages that read a queue. */
@NullMarked
package io.github.ytbeam.queue.read;

import org.jspecify.annotations.NullMarked;
