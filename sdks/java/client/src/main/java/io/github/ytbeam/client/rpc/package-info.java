/** Internal: the client over the RPC proxies. */
@NullMarked
package io.github.ytbeam.client.rpc;

import org.jspecify.annotations.NullMarked;
