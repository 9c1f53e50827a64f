/**
 * Internal: encodes rows, packs them into blocks, and merges them into requests. It uses {@code
 * rows}, {@code sorted.model}, {@code stored}, {@code launch}, {@code rate} and {@code frontend}.
 */
@NullMarked
package io.github.ytbeam.batch;

import org.jspecify.annotations.NullMarked;
