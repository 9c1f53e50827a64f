/** Internal: what both transports need to find a proxy and be let in. */
@NullMarked
package io.github.ytbeam.client.access;

import org.jspecify.annotations.NullMarked;
