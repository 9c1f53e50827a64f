/**
 * Internal: converts between Beam or Java values and YTsaurus values, exactly or not at all. It
 * uses only {@code frontend}.
 *
 * <p>A {@code null} or {@code void} column takes only nulls, and is read as a null {@code STRING}.
 * From an {@code any} column, a plain {@code STRING} field takes only strings, and an entity that
 * is the whole value is read as null.
 */
@NullMarked
package io.github.ytbeam.rows;

import org.jspecify.annotations.NullMarked;
