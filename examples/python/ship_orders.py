"""Reads the paid orders, marks each as shipped, and writes it back.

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to Beam.")
    parser.add_argument("--table", default="//home/shop/orders")
    arguments, beam_flags = parser.parse_known_args()
    if not JAR.exists():
        parser.error(f"{JAR} is missing: run mvn package -Prelease -Dquick in {ROOT}")

    with beam.Pipeline(options=PipelineOptions(beam_flags)) as pipeline:
        # Only inside this block does Beam start the jar with a worker, which spares Docker.
        yt = ExternalTransformProvider(JavaJarExpansionService(str(JAR)), URN_PATTERN)
        # The write leaves alone the columns that are not read.
        paid = pipeline | yt.YtSortedTableRead(
            table=arguments.table, columns=["id", "status"], predicate='status = "paid"'
        )
        # Beam cannot infer the type that _replace returns, and the sink needs its schema.
        ship = beam.Map(lambda order: order._replace(status="shipped"))
        shipped = paid | ship.with_output_types(paid.element_type)
        shipped | yt.YtSortedTableWrite(table=arguments.table)


if __name__ == "__main__":
    main()
