/** Internal: the wire formats of the RPC proxy. */
@NullMarked
package io.github.ytbeam.protocol.rpc;

import org.jspecify.annotations.NullMarked;
