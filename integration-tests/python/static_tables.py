"""Drives YTsaurus's official Python client, unmodified, for StaticPythonClientIT.

`write` creates a table with the schema on standard input, and writes a row of every type and a row
of nulls. `read` prints the rows of a table, or of each table in a directory, as `describe` does.
"""

import argparse
import runpy
import sys
from pathlib import Path

from yt import yson
from yt.wrapper import YsonFormat, YtClient

# An isolated interpreter does not look for modules beside the script.
SHARED = runpy.run_path(str(Path(__file__).with_name("official_client.py")))


def write(client: YtClient, path: str) -> None:
    schema = yson.loads(sys.stdin.buffer.read())
    client.create("table", path, recursive=True, attributes={"schema": schema})
    client.write_table(path, [SHARED["every_type"](), {"id": 2}], format=YsonFormat())


def read(client: YtClient, path: str) -> None:
    is_table = client.get(f"{path}/@type") == "table"
    for table in [path] if is_table else client.list(path, absolute=True, sort=True):
        for row in client.read_table(table, format=YsonFormat()):
            print(SHARED["describe"](row))


def main() -> None:
    commands = {"write": write, "read": read}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=commands)
    parser.add_argument("port", type=int)
    parser.add_argument("path")
    arguments = parser.parse_args()
    client = YtClient(proxy=f"http://127.0.0.1:{arguments.port}", token="any")
    commands[arguments.command](client, arguments.path)


if __name__ == "__main__":
    main()
