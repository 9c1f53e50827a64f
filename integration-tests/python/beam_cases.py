"""Pipelines for PortableIT: beam_cases.py CASE EXPANSION_SERVICE [BEAM_OPTION...]."""

import datetime
import sys
import time
from decimal import Decimal
from typing import Any, NamedTuple, Optional

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.transforms.external import SchemaAwareExternalTransform
from apache_beam.transforms.periodicsequence import PeriodicImpulse
from apache_beam.transforms.window import FixedWindows
from apache_beam.utils.timestamp import Timestamp
from apache_beam.yaml.yaml_provider import load_providers
from apache_beam.yaml.yaml_transform import YamlTransform

CASE, SERVICE, *FLAGS = sys.argv[1:]
ROWS = 103
TOO_FINE = "2025-03-14T09:00:00.000000001Z"
LISTING = "sdks/java/expansion-service/src/main/yaml/remote-providers.yaml"


class Change(NamedTuple):
    op: str
    id: int
    version: int
    at: Timestamp
    price: Decimal
    exact: str
    raw: bytes
    note: Optional[str]  # noqa: UP045 - Beam's schemas take no other spelling.


class Item(NamedTuple):
    id: int


class Birth(NamedTuple):
    id: int
    day: datetime.date
    hour: datetime.time


for row_type in (Change, Item, Birth):
    beam.coders.registry.register_coder(row_type, beam.coders.RowCoder)


def external(
    name: str, kind: str = "sorted_table", **options: object
) -> SchemaAwareExternalTransform:
    urn = f"beam:schematransform:io.github.ytbeam:yt_{kind}_{name}:v1"
    return SchemaAwareExternalTransform(urn, SERVICE, rearrange_based_on_discovery=True, **options)


def write(**options: object) -> SchemaAwareExternalTransform:
    return external("write", "sorted_table", **options)


def copy(pipeline: beam.Pipeline) -> None:
    """Python decodes and encodes every value, of the scan and then of the lookup."""
    rows = pipeline | "Scan" >> external("read", table="//tmp/t")
    pairs = (
        rows
        | "Scanned" >> beam.Map(lambda row: row).with_output_types(rows.element_type)
        | "Lookup" >> external("lookup", table="//tmp/t")
    )
    (
        pairs
        | beam.Filter(lambda pair: tuple(pair.found) == tuple(pair)[:-1])
        | "Found" >> beam.Map(lambda pair: pair.found).with_output_types(rows.element_type)
        | write(table="//tmp/t.copy")
    )


def create(pipeline: beam.Pipeline) -> None:
    """The tables get their types from the rows: some that were read, and some of Python's own."""
    rows = pipeline | "Scan" >> external("read", table="//tmp/t", text_columns=["tags"])
    (
        rows
        | beam.Filter(lambda row: row.from_ == "Oslo" and row.col_etl.class_ == 7)
        | YamlTransform("{type: Filter, config: {language: python, keep: from_ is not None}}")
        | "Copy" >> write(table="//tmp/t.copy", create_if_needed={"key_columns": ["from"]})
    )
    (
        pipeline
        | beam.Create([Birth(1, datetime.date(1965, 3, 1), datetime.time(9, 30))])
        | "Births" >> write(table="//tmp/births", create_if_needed={"key_columns": ["id"]})
    )


def changes(pipeline: beam.Pipeline) -> None:
    """Each id has three versions, and the last one of every tenth is a delete."""
    history = [
        Change(
            "d" if version == 3 and key % 10 == 0 else "u",
            key,
            version,
            Timestamp(micros=1_741_942_800_000_001),
            Decimal("19.99"),
            "1" * 35,
            b"\xff\x00",
            None if key % 2 else "é",
        )
        for version in (2, 3, 1)
        for key in range(ROWS)
    ]
    (
        pipeline
        | beam.Create(history).with_output_types(Change)
        | write(
            table="//tmp/t", version_column="version", change_type_field="op", max_rows_per_batch=10
        )
    )


def items(*flags: str) -> beam.PCollection:
    pipeline = beam.Pipeline(options=PipelineOptions(list(flags)))
    return pipeline | beam.Create(map(Item, range(ROWS))).with_output_types(Item)


def ticks(pipeline: beam.Pipeline, seconds: int) -> beam.PCollection:
    """An unbounded collection that has all its items in the first three seconds."""
    start = int(time.time())
    return (
        pipeline
        | PeriodicImpulse(start, start + seconds, 1)
        | beam.FlatMap(
            lambda tick: [Item(key) for key in range(ROWS) if key % 3 == int(tick) - start]
        ).with_output_types(Item)
        | beam.WindowInto(FixedWindows(1))
    )


def stream(pipeline: beam.Pipeline) -> None:
    """Its end alone can flush the rows."""
    ticks(pipeline, 3) | write(table="//tmp/t", write_mode="OVERWRITE", max_buffering_duration="1h")


def open_stream(pipeline: beam.Pipeline) -> None:
    ticks(pipeline, 3600) | write(table="//tmp/t", write_mode="OVERWRITE", max_rows_per_batch=10)


def consume(pipeline: beam.Pipeline) -> None:
    rows = pipeline | "Read" >> external("read", "queue", queue="//tmp/t.copy", consumer="//tmp/c")
    rows | write(table="//tmp/t", write_mode="OVERWRITE")


def refuse(rows: beam.PCollection, name: str = "write", **options: Any) -> None:  # noqa: ANN401
    mode = {"write_mode": "OVERWRITE"} if name == "write" else {}
    try:
        rows | external(name, **{"table": "//tmp/t", **mode, **options})
    except RuntimeError as error:
        print("refused:", str(error).splitlines()[0])


def mistakes() -> None:
    refuse(ticks(beam.Pipeline(), 3), delivery_guarantee="EXACTLY_ONCE")
    repeating = "--dataflow_service_options=streaming_mode_at_least_once"
    refuse(items(repeating), delivery_guarantee="EXACTLY_ONCE")
    refuse(items("--template_location=/tmp/t"), delivery_guarantee="EXACTLY_ONCE")
    refuse(items("--checkpointing_interval=1000"), delivery_guarantee="EXACTLY_ONCE")
    refuse(items("--streaming"), delivery_guarantee="EXACTLY_ONCE")
    refuse(items("--checkpointing_interval=1000"))
    refuse(items("--checkpointing_interval=1000"), "lookup")
    refuse(items(), proxy="127.0.0.1:1")
    refuse(items(), token_environment_variable="HOME")
    refuse(items(), table="//tmp/none")
    refuse(beam.Pipeline() | beam.Create([beam.Row(id=1, nope=2)]))
    refuse(beam.Pipeline() | beam.Create([1]) | beam.Map(lambda n: beam.Row(id=1, raw=object())))


def yaml_step(kind: str, config: str) -> YamlTransform:
    providers = {kind: [load_providers(LISTING)[-1]]}
    return YamlTransform(f"{{type: {kind}, config: {{table: //tmp/t, {config}}}}}", providers)


def spellings() -> None:
    """Prints why each misspelling is refused, and then runs natural spellings into a bad row."""
    read, sink = "ReadFromYtSortedTable", "WriteToYtSortedTable"
    for kind, config in (
        (read, "max_retry_duration: 30"),
        (read, "timestamp: 2024-05-17T09:30:00Z"),
        (read, "from_key: [0.12345678901234567891]"),
        (read, "colums: [id]"),
        (sink, "create_if_needed: true"),
        (sink, "skip_nulls: maybe"),
        (sink, "max_rows_per_batch: 1.5"),
        ("LookupInYtSortedTable", "cache: {max_keys: 5}"),
    ):
        try:
            (beam.Pipeline() if kind == read else items()) | yaml_step(kind, config)
        except ValueError as error:
            print("refused:", str(error).splitlines()[0])

    scan = "columns: id, from_key: [2], predicate: 'id < {i}', placeholders: {i: 4}"
    with beam.Pipeline(options=PipelineOptions(FLAGS)) as pipeline:
        outputs = (
            pipeline
            | "Scan" >> yaml_step(read, scan)
            | beam.Map(lambda row: beam.Row(id=int(row.id), at=str(TOO_FINE)))
            | "Write" >> yaml_step(sink, "truncate_times: 'false', error_handling: bad")
        )
        outputs["bad"] | beam.Map(lambda bad: print("bad:", bad.failed_row.id, bad.error_message))


if CASE == "mistakes":
    mistakes()
elif CASE == "spellings":
    spellings()
else:
    cases = {case.__name__: case for case in (changes, copy, create, stream, open_stream, consume)}
    with beam.Pipeline(options=PipelineOptions(FLAGS)) as job:
        cases[CASE](job)
