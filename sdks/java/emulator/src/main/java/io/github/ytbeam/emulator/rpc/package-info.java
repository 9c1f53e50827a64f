/** Internal: the RPC proxies. */
@NullMarked
package io.github.ytbeam.emulator.rpc;

import org.jspecify.annotations.NullMarked;
