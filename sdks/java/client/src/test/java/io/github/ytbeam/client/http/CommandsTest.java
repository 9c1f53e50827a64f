package io.github.ytbeam.client.http;

import static io.github.ytbeam.client.http.ClientRig.assertFails;
import static io.github.ytbeam.client.http.ClientRig.commands;
import static io.github.ytbeam.client.http.ClientRig.idsBelow;
import static io.github.ytbeam.client.http.ClientRig.storedIds;
import static io.github.ytbeam.client.http.ClientRig.write;
import static io.github.ytbeam.protocol.error.ErrorClass.BAD_ROW;
import static io.github.ytbeam.protocol.error.ErrorClass.CONTENTION;
import static io.github.ytbeam.protocol.error.ErrorClass.NEEDS_OPERATOR;
import static io.github.ytbeam.protocol.error.ErrorClass.OVERLOAD;
import static io.github.ytbeam.protocol.error.ErrorClass.TRANSPORT;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtFault;
import java.util.List;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;

public class CommandsTest {
  @Rule(order = 0)
  public final Timeout timeout = Timeout.seconds(60);

  @Rule(order = 1)
  public final ClientRig rig = new ClientRig();

  private final YtEmulator emulator = rig.emulator(YtEmulator.builder());
  private final YtClient client = rig.client(emulator.address());

  @Test
  public void aLoneModificationIsOneRequestAndNoneIsNone() throws Exception {
    client.commit(List.of(), Atomicity.FULL);
    write(client, 0);
    assertEquals(List.of("insert_rows"), commands(emulator));
    assertEquals(idsBelow(1), storedIds(emulator));
  }

  @Test
  public void aWriteWhoseReplyIsLostIsNotSentAgain() throws Exception {
    write(client, 0);
    emulator.inject(YtFault.loseReply());
    assertFails(TRANSPORT, emulator.address() + " broke", () -> write(client, 1));
    assertEquals(List.of("insert_rows", "insert_rows"), commands(emulator));
    assertEquals(idsBelow(2), storedIds(emulator));
  }

  @Test
  public void refusalsKeepTheirClassWhateverTheirStatus() {
    Map.of(1700, CONTENTION, 307, BAD_ROW, 108, OVERLOAD, 2100, OVERLOAD, 900, NEEDS_OPERATOR)
        .forEach(
            (code, errorClass) -> {
              emulator.inject(YtFault.refuse(code, "отказ").times(1));
              assertFails(errorClass, "отказ (code " + code, () -> write(client, 1));
            });
  }
}
