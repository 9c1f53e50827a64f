"""Lets a YAML pipeline spell ytbeam's options naturally, and names the option that is wrong.

Beam encodes a configuration by its schema without checking it. A value of another type then fails
in the encoder with a message that names no option, or is misread, as the text "false" is for true.
So this provider fits each value to its field before Beam's own provider gets it.
"""

from __future__ import annotations

import difflib
import json
import re
from collections.abc import Callable, Iterable, Mapping
from typing import NoReturn

from apache_beam import PTransform
from apache_beam.portability.api import schema_pb2
from apache_beam.yaml.yaml_provider import ExternalProvider, Provider

# Java takes these as JSON text, because their items have no single Beam type.
JSON_OPTIONS = {"from_key", "to_key", "placeholders", "attributes", "table_attributes"}


def from_listing(listing: str, service: Mapping[str, object], urns: Mapping[str, str]) -> Provider:
    return FittingProvider(
        ExternalProvider.provider_from_spec(listing, {**service, "transforms": urns})
    )


class FittingProvider(Provider):  # type: ignore[misc]  # Beam ships no types.
    """Wraps the provider of the Java transforms.

    It hides that they are Java's, or Beam would prefer Java for the next step and download a jar.
    """

    def __init__(self, java: Provider) -> None:
        self._java = java

    def create_transform(
        self,
        typ: str,
        args: Mapping[str, object],
        yaml_create_transform: Callable[..., PTransform],
    ) -> PTransform:
        schema = self.config_schema(typ)
        if schema is None:
            raise ValueError(f"The expansion service did not start, or does not offer {typ}")
        return self._java.create_transform(typ, fit_fields("", args, schema), yaml_create_transform)

    def available(self) -> object:
        return self._java.available()

    def cache_artifacts(self) -> object:
        return self._java.cache_artifacts()

    def provided_transforms(self) -> object:
        return self._java.provided_transforms()

    def config_schema(self, typ: str) -> schema_pb2.Schema | None:
        return self._java.config_schema(typ)

    def description(self, typ: str) -> object:
        return self._java.description(typ)

    def requires_inputs(self, typ: str, args: Mapping[str, object]) -> object:
        return self._java.requires_inputs(typ, args)

    def _with_extra_dependencies(self, dependencies: Iterable[str]) -> Provider:
        return FittingProvider(self._java.with_extra_dependencies(dependencies))


def fit_fields(
    prefix: str, given: Mapping[str, object], schema: schema_pb2.Schema
) -> dict[str, object]:
    types = {field.name: field.type for field in schema.fields}
    for name in given:
        if name not in types:
            close = difflib.get_close_matches(str(name), types, n=1)
            hint = f"did you mean {close[0]}?" if close else f"there are {', '.join(types)}"
            raise ValueError(f"There is no option {prefix}{name}; {hint}")
    for name, field_type in types.items():
        if not field_type.nullable and given.get(name) is None:
            raise ValueError(f"Give the option {prefix}{name}")
    return {
        name: fit(prefix + name, value, types[name])
        for name, value in given.items()
        if value is not None
    }


def fit(option: str, value: object, field_type: schema_pb2.FieldType) -> object:
    match field_type.WhichOneof("type_info"):
        case "row_type":
            return fit_group(option, value, field_type.row_type.schema)
        case "array_type":
            items = value if isinstance(value, list) else [value]
            return [fit(option, item, field_type.array_type.element_type) for item in items]
        case "map_type":
            if not isinstance(value, dict):
                refuse(option, value, "a mapping")
            return {
                fit_name(option, key): fit(option, item, field_type.map_type.value_type)
                for key, item in value.items()
            }
    if field_type.atomic_type == schema_pb2.BOOLEAN:
        return fit_boolean(option, value)
    if field_type.atomic_type == schema_pb2.INT64:
        return fit_integer(option, value)
    if isinstance(value, list | dict) and option.rpartition(".")[2] in JSON_OPTIONS:
        check_json(option, value)
        return json.dumps(value)
    if option == "partitions":
        items = value if isinstance(value, list) else [value]
        return ",".join(fit_name(option, item) for item in items)
    return fit_text(option, value)


def fit_group(option: str, value: object, schema: schema_pb2.Schema) -> dict[str, object] | None:
    names = [field.name for field in schema.fields]
    if value is False:
        return None
    if isinstance(value, str) and len(names) == 1:
        value = {names[0]: value}
    if not isinstance(value, dict):
        refuse(option, value, f"a mapping with keys among {', '.join(names)}")
    return fit_fields(f"{option}.", value, schema)


def fit_boolean(option: str, value: object) -> bool:
    text = str(value).lower()
    if text not in ("true", "false", "1", "0"):
        refuse(option, value, "true or false")
    return text in ("true", "1")


def fit_integer(option: str, value: object) -> int:
    if not re.fullmatch(r"-?[0-9]+", str(value)) or abs(int(str(value))) >= 2**63:
        refuse(option, value, "a whole number of 64 bits")
    return int(str(value))


def fit_text(option: str, value: object) -> str:
    if isinstance(value, list | dict) or value is None:
        refuse(option, value, "text")
    if type(value) is int:
        refuse(option, value, "text, in quotes, and a unit if it is a duration, as in 30s")
    # YAML has lost the spelling of a number, a boolean or a date, so it cannot be restored.
    if not isinstance(value, str):
        refuse(option, value, "text, in quotes")
    return value


def fit_name(option: str, value: object) -> str:
    """Also takes a whole number, for a tablet or a key of a mapping."""
    return str(value) if type(value) is int else fit_text(option, value)


def check_json(option: str, value: object) -> None:
    if isinstance(value, dict):
        for key, item in value.items():
            fit_name(option, key)
            check_json(option, item)
    elif isinstance(value, list):
        for item in value:
            check_json(option, item)
    elif isinstance(value, float):
        # YAML may have rounded it.
        refuse(option, value, "JSON text, in quotes, to keep every digit")
    elif not isinstance(value, str | int | None):
        refuse(option, value, "dates and times in quotes")


def refuse(option: str, value: object, wanted: str) -> NoReturn:
    shown = json.dumps(value) if isinstance(value, str | bool | None) else value
    raise ValueError(f"The option {option} has {shown} where it needs {wanted}")
