package io.github.ytbeam.it.deploy;

import static org.junit.Assert.assertTrue;

import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.Collections;
import org.junit.rules.ExternalResource;

/** Keeps tests from starting where their tools could reach, or be reached from, another host. */
final class Isolation extends ExternalResource {
  @Override
  protected void before() throws SocketException {
    for (NetworkInterface network : Collections.list(NetworkInterface.getNetworkInterfaces())) {
      assertTrue("Run with -Pdeploy, which leaves loopback alone", network.isLoopback());
    }
  }
}
