"""Stores page views in a static table, then replays it into a queue, each view exactly once.

It is for Python's local runner. docs/yaml-and-python.md says how to run it.
"""

import argparse
from pathlib import Path

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.transforms.external import JavaJarExpansionService, SchemaAwareExternalTransform

ROOT = Path(__file__).resolve().parents[2]
JAR = ROOT / "sdks/java/expansion-service/target/ytbeam-expansion-service.jar"
PAGES = ["/", "/tea", "/cart", "/help"]


def yt(name: str, **options: object) -> SchemaAwareExternalTransform:
    return SchemaAwareExternalTransform(
        f"beam:schematransform:io.github.ytbeam:{name}:v1",
        JavaJarExpansionService(str(JAR)),
        rearrange_based_on_discovery=True,
        **options,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to Beam.")
    parser.add_argument("--table", default="//home/shop/old_views")
    parser.add_argument("--queue", default="//home/shop/views")
    arguments, beam_flags = parser.parse_known_args()
    if not JAR.exists():
        parser.error(f"{JAR} is missing: run mvn package -Prelease -Dquick in {ROOT}")
    views = [beam.Row(page=PAGES[n % 4], at_ms=1_741_942_800_000 + n) for n in range(103)]

    with beam.Pipeline(options=PipelineOptions(beam_flags)) as pipeline:
        rows = pipeline | beam.Create(views)
        rows | yt("yt_static_table_write", table=arguments.table, write_mode="REPLACE")

    with beam.Pipeline(options=PipelineOptions(beam_flags)) as pipeline:
        rows = pipeline | "Read" >> yt("yt_static_table_read", tables=[arguments.table])
        rows | "Write" >> yt(
            "yt_queue_write",
            queue=arguments.queue,
            routing_key=["page"],
            delivery_guarantee="EXACTLY_ONCE",
        )


if __name__ == "__main__":
    main()
