"""Counts page views in a table, each exactly once. docs/yaml-and-python.md says how to run it."""

import argparse
from pathlib import Path
from typing import NamedTuple

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions, PortableOptions
from apache_beam.transforms.external import JavaJarExpansionService
from apache_beam.transforms.external_transform_provider import ExternalTransformProvider

# The group gives a transform its name, as in YtSortedTableWrite.
URN_PATTERN = r"beam:schematransform:io.github.ytbeam:(\w+):v1"
ROOT = Path(__file__).resolve().parents[2]
JAR = ROOT / "sdks/java/expansion-service/target/ytbeam-expansion-service.jar"
PAGES = ["/", "/tea", "/cart", "/help"]


class Delta(NamedTuple):
    page: str
    views: int
    last_seen_ms: int


beam.coders.registry.register_coder(Delta, beam.coders.RowCoder)


def delta(view: int) -> Delta:
    return Delta(PAGES[view % len(PAGES)], views=1, last_seen_ms=1_741_942_800_000 + view * 10)


def expansion_service(options: PipelineOptions) -> JavaJarExpansionService:
    # Otherwise a portable runner starts the Java steps in Docker, even under LOOPBACK.
    in_service = [
        "--defaultEnvironmentType=EXTERNAL",
        "--defaultEnvironmentConfig=localhost:{{PORT}}",
    ]
    loopback = options.view_as(PortableOptions).environment_type == "LOOPBACK"
    return JavaJarExpansionService(str(JAR), append_args=in_service if loopback else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to Beam.")
    parser.add_argument("--proxy", help="the cluster; by default YT_PROXY")
    parser.add_argument("--table", default="//home/shop/page_views")
    parser.add_argument("--views", type=int, default=103)
    arguments, beam_flags = parser.parse_known_args()
    if not JAR.exists():
        parser.error(f"{JAR} is missing: run mvn package -Prelease -Dquick in {ROOT}")
    options = PipelineOptions(beam_flags)

    with beam.Pipeline(options=options) as pipeline:
        yt = ExternalTransformProvider(expansion_service(options), URN_PATTERN)
        deltas = (
            pipeline
            | beam.Create(range(arguments.views))
            | beam.Map(delta).with_output_types(Delta)
        )
        deltas | yt.YtSortedTableWrite(
            proxy=arguments.proxy,
            table=arguments.table,
            create_if_needed={
                "schema": (ROOT / "examples/data/page-views.schema.yson").read_text()
            },
            delivery_guarantee="EXACTLY_ONCE",
            aggregate_columns=["views", "last_seen_ms"],
        )


if __name__ == "__main__":
    main()
