"""Turns pydantic's validation errors into messages that name the file, line and cause."""

import re
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from sentinel.core.errors import InputError, unknown_name

Model = TypeVar("Model", bound=BaseModel)
Location = tuple[str | int, ...]
Locate = Callable[[Location], tuple[str, int | None]]
"""Gives the source and the line of the value at a location."""

_MAPPING = "expected 'name: value' pairs"
_CAUSES = {
    "model_type": _MAPPING,
    "dict_type": _MAPPING,
    "dataclass_type": _MAPPING,
    "list_type": "expected a list",
    "tuple_type": "expected a list",
    "string_type": "expected text",
    "path_type": "expected a path",
    "bool_type": "expected true or false",
    "bool_parsing": "expected true or false",
    "int_type": "expected a whole number",
    "int_parsing": "expected a whole number, with no separators or units",
    "int_from_float": "expected a whole number",
    "float_type": "expected a number",
    "float_parsing": "expected a number, such as 0.5",
    "greater_than_equal": "must be at least {ge}",
    "less_than_equal": "must be at most {le}",
    "too_long": "may have at most {max_length} items",
}


def validate(model: type[Model], data: object, locate: Locate) -> Model:
    """Validate, or raise InputError for the likeliest cause. The message quotes no value that could be a secret."""
    try:
        return model.model_validate(data)
    except ValidationError as failure:
        # A misspelt name is the cause of the missing field that comes with it.
        error = min(failure.errors(), key=lambda each: each["type"] != "extra_forbidden")
    source, line = locate(error["loc"])
    raise InputError(source, _cause(model, error), line)


def unknown_key(what: str, written: str, valid: Iterable[str]) -> str:
    """The message for an unknown key. In `api_key:abc` the value has become part of the key, and is left out."""
    name, *rest = re.split("[:=]", written, maxsplit=1)
    if rest:
        return f"write '{name[:80]}: value', with a colon and a space"
    first, *more = name.split(maxsplit=1) or [""]
    return unknown_name(what, f"{first} …" if more else first, valid)


def _cause(model: type[BaseModel], error: ErrorDetails) -> str:
    location, kind, context = error["loc"], error["type"], error.get("ctx", {})
    if kind == "extra_forbidden":
        return unknown_key("key", str(location[-1]), _names_at(model, location[:-1]))
    name = _dotted(location)
    if kind == "missing":
        return f"{name} is missing"
    if kind == "literal_error":
        choices = re.findall(r"'([^']*)'", context["expected"])
        if choices and isinstance(error["input"], str):
            return unknown_name(name, error["input"], choices)
        cause = f"must be {context['expected']}"
    elif error["input"] is None and location and kind.endswith("_type"):
        cause = "the value is missing"
    elif kind in _CAUSES:
        cause = _CAUSES[kind].format(**{key: _number(value) for key, value in context.items()})
    else:
        cause = error["msg"].removeprefix("Value error, ").replace("Input should", "must")
    return f"{name}: {cause}" if name and not cause.startswith(("unknown ", f"{name} ")) else cause


def _number(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _dotted(location: Location) -> str:
    """Name a field. Inside a list the line says which item is meant, so the name starts there."""
    names: list[str] = []
    for before, step in zip((None, *location), location, strict=False):
        if isinstance(step, str) and re.fullmatch(r"[\w-]{1,80}", step):
            names = [step] if isinstance(before, int) else [*names, step]
    return ".".join(names)


def _names_at(model: type[BaseModel], location: Location) -> list[str]:
    for step in location:
        if isinstance(step, str) and step in model.model_fields:
            model = _model_in(model.model_fields[step].annotation) or model
    return [field.alias or name for name, field in model.model_fields.items()]


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)
