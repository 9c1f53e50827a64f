/** Internal: schema transforms for YAML, Python and SQL. Their URNs and options are public. */
@NullMarked
package io.github.ytbeam.portable;

import org.jspecify.annotations.NullMarked;
