"""Drives YTsaurus's official Python client, unmodified, for PythonClientIT.

Each command reads standard input and prints lines. Values are printed by `describe`, in a notation
that is not YSON, so that a mistake in our parser cannot hide the same mistake in our writer.
"""

import argparse
import math
import struct
import sys
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from uuid import UUID

from yt import yson
from yt.wrapper import YtClient

YSON_FORMATS = ("binary", "text", "pretty")
MICROSECOND = timedelta(microseconds=1)
SECOND = timedelta(seconds=1)
DAY = timedelta(days=1)


def describe(node: object) -> str:
    """Spells a node out with the exact type and bits of each scalar."""
    attributes = getattr(node, "attributes", None)
    prefix = f"<{describe_entries(attributes)}>" if attributes else ""
    return prefix + describe_value(node)


def describe_value(node: object) -> str:
    if node is None or isinstance(node, yson.YsonEntity):
        return "entity"
    if isinstance(node, bool | yson.YsonBoolean):
        return "true" if node else "false"
    if isinstance(node, int):
        kind = "uint64" if isinstance(node, yson.YsonUint64) else "int64"
        return f"{kind}:{int(node)}"
    if isinstance(node, float):
        return "nan" if math.isnan(node) else "double:" + struct.pack(">d", node).hex()
    if isinstance(node, list):
        return "[" + ",".join(describe(item) for item in node) + "]"
    if isinstance(node, dict):
        return "{" + describe_entries(node) + "}"
    return f"string:{yson.get_bytes(node).hex()}"


def describe_entries(entries: Mapping[object, object]) -> str:
    pairs = (f"{yson.get_bytes(key).hex()}={describe(value)}" for key, value in entries.items())
    return ",".join(sorted(pairs))


def decimal_bytes(text: str, width: int) -> bytes:
    sign, digits, _ = Decimal(text).as_tuple()
    unscaled = int(Decimal((sign, digits, 0)))
    return (unscaled + (1 << (8 * width - 1))).to_bytes(width, "big")


def since_epoch(moment: str, unit: timedelta) -> int:
    return (datetime.fromisoformat(moment) - datetime(1970, 1, 1, tzinfo=UTC)) // unit


def every_type() -> dict[str, object]:
    """Returns the first row of EveryType.java, encoded with Python's own library."""
    unsigned = yson.YsonUint64
    return {
        "id": 1,
        "int8": -128,
        "int16": 32767,
        "int32": -(2**31),
        "int64": -(2**63),
        "uint8": unsigned(255),
        "uint16": unsigned(65535),
        "uint32": unsigned(2**32 - 1),
        "uint64": unsigned(2**64 - 1),
        "float32": struct.unpack("f", struct.pack("f", 0.1))[0],
        "float64": 0.1,
        "flag": True,
        "bytes": b"\xff\x00",
        "text": "é😀",
        "label": "MONDAY",
        "json": '{"a":[1]}',
        "uuid": UUID("30201001-5040-7060-8090-a0b0c0d0e0f0").bytes_le,
        "date": unsigned(since_epoch("2105-12-31T00:00Z", DAY)),
        "datetime": unsigned(since_epoch("2105-12-31T23:59:59Z", SECOND)),
        "timestamp": unsigned(since_epoch("2024-05-17T09:30:00.123456Z", MICROSECOND)),
        "interval": -timedelta(hours=1, microseconds=1) // MICROSECOND,
        "date32": since_epoch("1969-12-31T00:00Z", DAY),
        "datetime64": since_epoch("1900-01-01T00:00Z", SECOND),
        "timestamp64": since_epoch("1969-12-31T23:59:59.999999Z", MICROSECOND),
        "interval64": timedelta(days=100_000) // MICROSECOND,
        "decimal4": decimal_bytes("-2.7182", 4),
        "decimal8": decimal_bytes("3.14", 8),
        "decimal16": decimal_bytes("9" * 35, 16),
        "decimal32": decimal_bytes("-0.000001", 32),
        "any": {"x": 1, "y": None},
        "nothing": None,
        "empty": None,
        "twice": [7],
        "tagged": "image",
        "list": [unsigned(1), unsigned(2)],
        "struct": {"x": unsigned(1), "y": None},
        "tuple": [1, None],
        "dict": [[unsigned(5), "five"]],
        "named": ["word", "hi"],
        "unnamed": [1, "hi"],
    }


def translate_yson(documents: list[str]) -> Iterator[str]:
    """Yields, for each hexadecimal document, its description and then the bindings' own forms."""
    for document in documents:
        node = yson.loads(bytes.fromhex(document))
        forms = (yson.dumps(node, yson_format=name).hex() for name in YSON_FORMATS)
        yield " ".join((describe(node), *forms))


def run_on_table(command: str, client: YtClient, path: str, given: bytes) -> Iterator[str]:
    if command == "create":
        attributes = {"dynamic": True, "schema": yson.loads(given)}
        client.create("table", path, recursive=True, attributes=attributes)
        client.mount_table(path, sync=True)
        yield str(client.get(path + "/@tablet_state"))
    elif command == "select":
        yield from map(describe, client.select_rows(f"* from [{path}] order by id limit 100"))
    elif command == "lookup":
        keys = [{"id": int(key)} for key in given.split()]
        yield from map(describe, client.lookup_rows(path, keys, keep_missing_rows=True))
    elif command == "pull":
        yield from map(describe, client.pull_queue(path, offset=0, partition_index=0))
    else:
        client.insert_rows(path, [every_type(), {"id": 2}])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("yson")
    for name in ("create", "select", "lookup", "pull", "insert"):
        on_table = commands.add_parser(name)
        on_table.add_argument("port", type=int, help="the emulator's port on 127.0.0.1")
        on_table.add_argument("token")
        on_table.add_argument("path")
    arguments = parser.parse_args()

    if yson.TYPE != "BINARY":
        sys.exit("The C++ YSON bindings did not load; install requirements.txt")
    given = sys.stdin.buffer.read()
    if arguments.command == "yson":
        lines = translate_yson(given.decode("ascii").split())
    else:
        client = YtClient(proxy=f"http://127.0.0.1:{arguments.port}", token=arguments.token)
        lines = run_on_table(arguments.command, client, arguments.path, given)
    for line in lines:
        print(line)


if __name__ == "__main__":
    main()
