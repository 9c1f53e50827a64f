/**
 * Reading and writing static tables. Start at {@link io.github.ytbeam.statictable.YtStaticTableIO}.
 */
@NullMarked
package io.github.ytbeam.statictable;

import org.jspecify.annotations.NullMarked;
