package io.github.ytbeam.cli.wording;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import io.github.ytbeam.frontend.OptionName;
import java.util.List;
import org.junit.Test;

public class WordingTest {
  @Test
  public void everyOptionBecomesAFlagOrGoes() {
    for (Wording wording : Wording.values()) {
      for (OptionName option : OptionName.values()) {
        for (String name : List.of(option.toString(), option.inAnyFrontEnd())) {
          String remedy = wording.reword("Bad; mend it, or use " + name + ". More");
          assertTrue(remedy, remedy.matches("Bad; mend it(, or use --[\\w=]+)?\\. More"));
          String cause = wording.reword("It conflicts with " + name + " here");
          assertTrue(cause, cause.matches("It conflicts with (--[\\w=]+|the [a-z ]+) here"));
        }
      }
    }
  }

  @Test
  public void aCommandNamesOnlyItsOwnFlags() {
    String message =
        "A tie. Mend it, or choose a rule with %s; or else use %s"
            .formatted(OptionName.TIES.inAnyFrontEnd(), OptionName.GENERATION);
    assertEquals("A tie. Mend it, or choose a rule with --ties", Wording.LOAD.reword(message));
    assertEquals("A tie. Mend it; or else use --generation", Wording.MIRROR.reword(message));
  }

  @Test
  public void theOtherRemediesOfAListStay() {
    assertEquals(
        "No proxies; check --proxyRole, --rpcNetwork, or use HTTP",
        Wording.PLAIN.reword(
            "No proxies; check withProxyRole(), withRpcNetwork() or rpc_network and"
                + " withRpcProxies(), use withoutValidation() if only workers can, or use HTTP"));
  }
}
