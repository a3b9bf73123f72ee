"""What forms and flags, which carry only text, need to know about an option's type."""

from typing import Any

from linkcast_schemas.options import Options


def without_null(schema: dict[str, Any]) -> dict[str, Any]:
    first: dict[str, Any] = schema.get("anyOf", [{}])[0]
    return first | {key: value for key, value in schema.items() if key != "anyOf" and value is not None}


OPTION_SCHEMAS = {
    name: without_null(schema) for name, schema in Options.model_json_schema()["properties"].items()
}
REPEATABLE = frozenset(name for name, schema in OPTION_SCHEMAS.items() if schema.get("type") == "array")
