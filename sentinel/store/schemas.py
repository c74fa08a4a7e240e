"""JSON Schemas of the operator's files, for editors."""

from typing import Any

from sentinel.alerting.rules import RuleFile
from sentinel.core.settings import DEFAULT_IN_WORDS, Settings
from sentinel.store.config import LISTS

_DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
_PERCENTAGE = {"type": "string", "pattern": r"^(100|\d{1,2}(\.\d+)?) ?%$"}


def rules_schema() -> dict[str, Any]:
    """A rule must be whole, unless its file extends the built-in ones: then a name will do, and null clears a field."""
    schema = RuleFile.model_json_schema()
    del schema["required"], schema["properties"]["rules"]["items"], schema["properties"]["extends"]["default"]
    schema["properties"]["rules"]["type"] = ["array", "null"]
    whole = schema["$defs"]["Rule"]
    fields = {name: _clearable(name, name not in whole["required"]) for name in whole["properties"]}
    schema["$defs"]["Override"] = whole | {"title": "Override", "properties": fields, "required": ["name"]}
    overrides = {"properties": {"rules": {"items": {"$ref": "#/$defs/Override"}}}}
    alone = {"properties": {"rules": {"type": "array", "items": {"$ref": "#/$defs/Rule"}}}, "required": ["rules"]}
    either = {"if": {"required": ["extends"]}, "then": overrides, "else": alone}
    return _DIALECT | schema | {"title": "Sentinel rules"} | either


def _clearable(name: str, is_optional: bool) -> dict[str, Any]:
    field = {"$ref": f"#/$defs/Rule/properties/{name}"}
    return {"anyOf": [field, {"type": "null"}]} if is_optional else field


def config_schema() -> dict[str, Any]:
    """The schema of the file, which is looser than `Settings`: a flag or a variable may supply any part."""
    models = Settings.model_json_schema()["$defs"]
    sections: dict[str, Any] = {}
    for section, field in Settings.model_fields.items():
        model = models[getattr(field.annotation, "__name__", "")]
        settings = {key: _setting(f"{section}.{key}", schema) for key, schema in model["properties"].items()}
        sections[section] = {"type": ["object", "null"], "additionalProperties": False, "properties": settings}
    top = {"title": "Sentinel config", "type": ["object", "null"], "additionalProperties": False}
    return _DIALECT | top | {"properties": sections}


def _setting(name: str, schema: dict[str, Any]) -> dict[str, Any]:
    shape = {
        key: value for key, value in schema.items() if key not in ("title", "description", "default", DEFAULT_IN_WORDS)
    }
    forms = [form for form in shape.get("anyOf", [shape]) if form != {"type": "null"}]
    if name == "sampling.rate":
        forms.append(_PERCENTAGE)
    if name in LISTS:
        forms.append({"type": "string"})
    default = f" Default: {schema[DEFAULT_IN_WORDS]}." if DEFAULT_IN_WORDS in schema else ""
    return {"description": schema["description"] + default, "anyOf": [*forms, {"type": "null"}]}
