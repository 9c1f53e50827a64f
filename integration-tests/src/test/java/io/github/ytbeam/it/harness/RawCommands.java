package io.github.ytbeam.it.harness;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.ytbeam.connection.TokenSetting;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.protocol.yson.YsonText;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends commands over HTTP in text YSON, with none of ytbeam's own code for rows. */
record RawCommands(String address, HttpClient http) {
  private static final String TEXT = "<format=text>yson";

  RawCommands(String address) {
    this(address, HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build());
  }

  /** Returns the reply as a list fragment. A refusal is an {@link IllegalArgumentException}. */
  List<Yson> send(String command, Yson parameters, @Nullable String input) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(address + "/api/v4/" + command))
            .timeout(Conditions.PATIENCE)
            .header("X-YT-Header-Format", TEXT)
            .header("X-YT-Input-Format", TEXT)
            .header("X-YT-Output-Format", TEXT);
    if (input == null) {
      request.POST(HttpRequest.BodyPublishers.ofString(YsonText.write(parameters)));
    } else {
      request
          .header("X-YT-Parameters", YsonText.write(parameters))
          .PUT(HttpRequest.BodyPublishers.ofString(input));
    }
    try {
      new TokenSetting.Standard()
          .read()
          .ifPresent(token -> request.header("Authorization", "OAuth " + token.strip()));
      HttpResponse<byte[]> reply =
          http.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
      checkArgument(
          reply.statusCode() / 100 == 2, "%s failed: %s", command, new String(reply.body(), UTF_8));
      return new YsonParser(reply.body()).readFragment();
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
