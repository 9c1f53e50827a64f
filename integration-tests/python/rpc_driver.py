"""Drives YTsaurus's official C++ driver, unmodified, for the tests in `it.driver`.

Each line of standard input is a YSON map. The first is the configuration of the client.
Each later one is a call, and is answered with one line that holds its `result` or its `error`.
"""

import sys
from collections.abc import Iterator, Mapping
from io import BytesIO
from typing import Any

from yt import yson
from yt.common import YtError
from yt.wrapper import YtClient
from yt.wrapper.native_driver import get_driver_instance
from yt_driver_rpc_bindings import Request

CONFIG = {
    "backend": "rpc",
    # By default the driver has only IPv6, and looks up the machine's own name.
    "driver_address_resolver_config": {
        "enable_ipv4": True,
        "enable_ipv6": False,
        "localhost_fqdn": "localhost",
    },
    "apply_remote_patch_at_start": None,
    "dynamic_table_retries": {"enable": False},
}


def call_client(client: YtClient, call: Mapping[str, Any]) -> object:
    """Calls a method of the Python client, as its users do."""
    result = getattr(client, call["method"])(*call["arguments"], **call["options"])
    return list(result) if isinstance(result, Iterator) else result


def call_driver(client: YtClient, call: Mapping[str, Any]) -> bytes:
    """Hands a command's parameters and body to the driver, as an HTTP proxy does."""
    parameters = yson.loads(yson.get_bytes(call["parameters"]))
    for name, text in call["formats"].items():
        parameters[name] = yson.loads(yson.get_bytes(text))
    # The driver aborts the process if a stream that a command needs is missing.
    output = BytesIO()
    request = Request(
        command_name=call["command"],
        parameters=parameters,
        input_stream=BytesIO(yson.get_bytes(call["body"])),
        output_stream=output,
        token=client.config["token"],
    )
    response = get_driver_instance(client).execute(request)
    response.wait()
    if not response.is_ok():
        raise YtError(**response.error())
    return output.getvalue()


def main() -> None:
    if yson.TYPE != "BINARY":
        sys.exit("The C++ YSON bindings did not load; install requirements.txt")
    lines = map(yson.loads, sys.stdin.buffer)
    client = YtClient(config=CONFIG | next(lines))
    for call in lines:
        answer: dict[str, object]
        try:
            answer = {"result": (call_client if "method" in call else call_driver)(client, call)}
        except YtError as error:
            answer = {"error": str(error)}
        print(yson.dumps(answer, yson_format="text").decode("ascii"), flush=True)


if __name__ == "__main__":
    main()
