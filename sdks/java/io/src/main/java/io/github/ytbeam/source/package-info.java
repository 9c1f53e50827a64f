/** Internal: what reading needs, whatever the kind of table. */
@NullMarked
package io.github.ytbeam.source;

import org.jspecify.annotations.NullMarked;
