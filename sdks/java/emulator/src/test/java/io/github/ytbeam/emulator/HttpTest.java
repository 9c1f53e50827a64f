package io.github.ytbeam.emulator;

import static io.github.ytbeam.emulator.TestCluster.DEFAULT_COLUMNS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.emulator.RawHttp.Response;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonJson;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.Base64;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;

/** Parameters, formats, encodings and errors on the wire. */
public class HttpTest {
  @Rule public final TestCluster yt = new TestCluster();

  private static final String INSERT = "PUT /api/v4/insert_rows?path=//tmp/t";
  private static final String SELECT = "/api/v4/select_rows?query=*+from+%5B//tmp/t%5D";

  @Before
  public void createTable() {
    yt.createMounted(DEFAULT_COLUMNS);
  }

  @Test
  public void theProxyDescribesItself() {
    assertEquals(200, yt.http.get("/ping").status);
    assertEquals("[\"v4\"]", yt.http.get("/api").text());
    assertEquals(
        "[\"" + URI.create(yt.emulator.address()).getAuthority() + "\"]",
        yt.http.get("/hosts").text());
    assertEquals("[]", yt.http.get("/hosts?role=other").text());
    assertThat(
        yt.http.get("/api/v4").text(),
        containsString(
            "{\"name\":\"select_rows\",\"input_type\":\"null\",\"output_type\":\"tabular\",\"is_volatile\":false,\"is_heavy\":true}"));
  }

  @Test
  public void theBodyOverridesTheHeaderWhichOverridesTheQuery() {
    String target = "/api/v4/get?return_only_value=true&path=//tmp/@key";
    String header = "X-YT-Parameters: {\"path\":\"//sys/@key\",\"misspelt\":1}";
    assertEquals(Yson.of("tmp"), yt.http.get(target).node());
    assertEquals(Yson.of("sys"), yt.http.get(target, header).node());
    assertEquals(
        Yson.of("home"),
        yt.http.exchange("POST " + target, bytes("{path=\"//home/@key\"}"), header).node());
  }

  @Test
  public void aLongHeaderMayComeInBase64Parts() {
    String encoded = Base64.getEncoder().encodeToString(bytes("{\"path\":\"//tmp/@key\"}"));
    Response response =
        yt.http.get(
            "/api/v4/get",
            "X-YT-Parameters0: " + encoded.substring(0, 5),
            "X-YT-Parameters1: " + encoded.substring(5));
    assertEquals(Yson.of("tmp"), response.node().get("value"));
  }

  @Test
  public void formatsComeFromMediaTypesHeadersOrParameters() {
    yt.http
        .exchange(
            INSERT,
            bytes("{\"key\":1,\"value\":\"\\u00c3\\u00a9\"}\n"),
            "Content-Type: application/json")
        .assertOk();
    yt.insert("input_format=<encode_utf8=%false>json", "{\"key\":2,\"value\":\"é\"}").assertOk();
    Response json = yt.http.get(SELECT + "+limit+1", "Accept: application/json");
    assertEquals("{\"key\":1,\"value\":\"\\u00C3\\u00A9\"}\n", json.text());
    assertEquals("application/json", json.headers.get("Content-Type"));
    Response binary =
        yt.http.get(SELECT, "Accept: application/json", "X-YT-Output-Format: \"yson\"");
    binary.assertRows("{key=1;value=\"é\"};{key=2;value=\"é\"}");
    assertThat(binary.text(), startsWith("{\u0001\u0006key=\u0002\u0002;"));
    yt.lookup("output_format=skiff", "").assertFails(1, "does not implement the format \"skiff\"");
  }

  @Test
  public void jsonCannotCarryNan() {
    yt.select("output_format=json;", "0.0 / 0 from [//tmp/t]").assertRows("");
    yt.insert("", "{key=1}").assertOk();
    yt.select("output_format=json;", "0.0 / 0 from [//tmp/t]").assertFails(1, "NaN");
  }

  @Test
  public void bodiesMayBeCompressedAndTheDataOutranksItsLabel() throws IOException {
    ByteArrayOutputStream gzip = new ByteArrayOutputStream();
    ByteArrayOutputStream zlib = new ByteArrayOutputStream();
    try (OutputStream first = new GZIPOutputStream(gzip);
        OutputStream second = new DeflaterOutputStream(zlib)) {
      first.write(bytes("{key=1}"));
      second.write(bytes("{key=2}"));
    }
    yt.http.exchange(INSERT, gzip.toByteArray(), "Content-Encoding: gzip").assertOk();
    yt.http.exchange(INSERT, zlib.toByteArray(), "Content-Encoding: deflate").assertOk();
    yt.http.exchange(INSERT, zlib.toByteArray(), "Content-Encoding: gzip").assertOk();
    yt.http.exchange(INSERT, bytes("{key=3}"), "Content-Encoding: gzip").assertFails(1, "decoding");
    assertEquals(415, yt.http.exchange(INSERT, bytes("{key=3}"), "Content-Encoding: br").status);

    Response response = yt.http.get(SELECT, "Accept-Encoding: br, gzip");
    assertEquals("gzip", response.headers.get("Content-Encoding"));
    response.body = new GZIPInputStream(new ByteArrayInputStream(response.body)).readAllBytes();
    response.assertRows("{key=1;value=#};{key=2;value=#}");
  }

  @Test
  public void anErrorIsJsonInHeaderAndBodyAndKeepsTheConnection() {
    Response response = yt.http.get("/api/v4/get?path=//nope");
    assertEquals(400, response.status);
    assertEquals("500", response.headers.get("X-YT-Response-Code"));
    assertEquals("\"Error resolving path //nope\"", response.headers.get("X-YT-Response-Message"));
    assertEquals(response.error().toYson(), YsonJson.TEXT.parse(response.body));
    assertEquals(200, yt.http.get("/ping").status);
  }

  @Test
  public void badAndUnimplementedRequestsAreNamed() {
    Response unknown = yt.http.get("/api/v4/read_file");
    assertEquals(404, unknown.status);
    unknown.assertFails(1, "does not implement /api/v4/read_file");
    yt.http.get("/api/v4/get").assertFails(1, "Missing required parameter /path");
    yt.http.get("/api/v4/get", "X-YT-Parameters: {").assertFails(1, "Unable to parse");
    yt.insert("update=1", "").assertFails(1, "/update");
    yt.lookup("versioned=%true", "").assertFails(1, "the parameter \"versioned\"");
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
