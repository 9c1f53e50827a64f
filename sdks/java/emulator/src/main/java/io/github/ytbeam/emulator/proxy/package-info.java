/** Internal: what HTTP and RPC proxies have in common. */
@NullMarked
package io.github.ytbeam.emulator.proxy;

import org.jspecify.annotations.NullMarked;
