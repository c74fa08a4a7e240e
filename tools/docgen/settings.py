"""The page of settings."""

import json
from collections.abc import Iterator
from typing import Any

from typer.main import get_command

from sentinel.cli.main import build_app
from sentinel.core.duration import DURATION_SCHEMA, format_duration
from sentinel.core.settings import DEFAULT_IN_WORDS, Address
from sentinel.store.config import FLAGS
from sentinel.store.environment import FIELDS, SECTIONS, variable_for
from tools.docgen.markdown import code, table


def blocks() -> Iterator[str]:
    flags = _flags()
    for section, model in SECTIONS.items():
        schemas = model.model_json_schema()["properties"]
        rows = (_row(f"{section}.{key}", schema, flags) for key, schema in schemas.items())
        yield f"## {section}"
        yield table(("Setting", "Default", "Meaning", "Flag", "Variable"), rows)


def _row(name: str, schema: dict[str, Any], flags: dict[str, list[str]]) -> tuple[str, ...]:
    meaning = " ".join(schema["description"].split())
    forms = [schema, *schema.get("anyOf", ())]
    is_duration = DURATION_SCHEMA["anyOf"] in [form.get("anyOf") for form in forms]
    default = schema.get(DEFAULT_IN_WORDS) or _default(name, is_duration)
    flag = f"{code(FLAGS[name])} ({', '.join(flags[name])})" if name in flags else ""
    return code(name), default, " ".join([meaning, *map(_bounds, forms)]), flag, code(variable_for(name))


def _bounds(form: dict[str, Any]) -> str:
    match form:
        case {"minimum": least, "maximum": most}:
            return f"From {least:,} to {most:,}."
        case {"minimum": least} if least > 0:
            return f"At least {least:,}."
        case {"maxItems": most}:
            return f"Up to {most} values."
    return ""


def _default(name: str, is_duration: bool) -> str:
    default = FIELDS[name].default
    if FIELDS[name].is_required():
        return "required"
    if default in (None, (), {}):
        return "none"
    if is_duration:
        return code(format_duration(default))
    return code(default if isinstance(default, str | Address) else json.dumps(default))


def _flags() -> dict[str, list[str]]:
    """The commands that have a flag for each setting."""
    commands = getattr(get_command(build_app()), "commands", {})
    offered = {name: {flag for it in command.params for flag in it.opts} for name, command in commands.items()}
    return {
        setting: [name for name, flags in offered.items() if {flag, "--config"} <= flags]
        for setting, flag in FLAGS.items()
    }
