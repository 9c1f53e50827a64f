"""Stores page views in a static table, then replays it into a queue, each view exactly once.

It is for Python's local runner. docs/yaml-and-python.md says how to run it.
"""

import argparse
from pathlib import Path

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.transforms.external import JavaJarExpansionService
from apache_beam.transforms.external_transform_provider import ExternalTransformProvider

# The group gives a transform its name, as in YtSortedTableWrite.
URN_PATTERN = r"beam:schematransform:io.github.ytbeam:(\w+):v1"
ROOT = Path(__file__).resolve().parents[2]
JAR = ROOT / "sdks/java/expansion-service/target/ytbeam-expansion-service.jar"
PAGES = ["/", "/tea", "/cart", "/help"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to Beam.")
    parser.add_argument("--table", default="//home/shop/old_views")
    parser.add_argument("--queue", default="//home/shop/views")
    arguments, beam_flags = parser.parse_known_args()
    if not JAR.exists():
        parser.error(f"{JAR} is missing: run mvn package -Prelease -Dquick in {ROOT}")
    views = [beam.Row(page=PAGES[n % 4], at_ms=1_741_942_800_000 + n) for n in range(103)]

    with beam.Pipeline(options=PipelineOptions(beam_flags)) as pipeline:
        yt = ExternalTransformProvider(JavaJarExpansionService(str(JAR)), URN_PATTERN)
        rows = pipeline | beam.Create(views)
        rows | yt.YtStaticTableWrite(table=arguments.table, write_mode="REPLACE")

    with beam.Pipeline(options=PipelineOptions(beam_flags)) as pipeline:
        yt = ExternalTransformProvider(JavaJarExpansionService(str(JAR)), URN_PATTERN)
        rows = pipeline | yt.YtStaticTableRead(tables=[arguments.table])
        rows | yt.YtQueueWrite(
            queue=arguments.queue,
            routing_key=["page"],
            delivery_guarantee="EXACTLY_ONCE",
        )


if __name__ == "__main__":
    main()
