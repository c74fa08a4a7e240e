"""JSON documents, with errors that name the line."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sentinel.core.errors import InputError
from sentinel.store.text import CODE_FENCE, MIB, read_text
from sentinel.store.validation import Model, validate

MAX_DOCUMENT_BYTES = 16 * MIB
"""A baseline file. A larger one is refused before it is parsed."""


class _RepeatedKeyError(ValueError):
    pass


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An `object_pairs_hook` that refuses what `json` would settle by keeping the last."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise _RepeatedKeyError(f"{key[:80]!r} is set twice in one object")
        found[key] = value
    return found


@contextmanager
def json_errors(source: str, line: int | None = None, *, whole_file: bool = False) -> Iterator[None]:
    """Turn a JSON error into an InputError at `line`, or at the decoder's own line if it had the `whole_file`."""
    try:
        yield
    except json.JSONDecodeError as error:
        raise InputError(source, _syntax_cause(error), error.lineno if whole_file else line) from None
    except RecursionError:
        raise InputError(source, "the JSON is nested too deeply", line) from None
    except _RepeatedKeyError as error:
        raise InputError(source, str(error), line) from None
    except (ValueError, ArithmeticError):
        raise InputError(source, "a number here is too long", line) from None


def _syntax_cause(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :].lstrip()
    if not rest:
        return "the JSON ends too early"
    if rest[0] in "“”„'":
        return 'JSON needs straight double quotes (")'
    if rest.startswith("```"):
        return CODE_FENCE
    if rest.startswith(("//", "/*", "#")):
        return "JSON can't hold comments"
    if before.endswith(",") and rest[0] in "}]":
        return "JSON allows no comma after the last item"
    said = error.msg.removesuffix(" at").removesuffix(" starting")
    return f"not valid JSON: {said[0].lower()}{said[1:]} at column {error.colno}"


def load_json_model(path: Path, model: type[Model]) -> Model:
    return parse_json_model(read_text(path, MAX_DOCUMENT_BYTES), str(path), model)


def parse_json_model(text: str, source: str, model: type[Model]) -> Model:
    if not text.strip():
        raise InputError(source, "the file is empty")
    with json_errors(source, whole_file=True):
        data = json.loads(text, object_pairs_hook=unique_keys)
    return validate(model, data, lambda _: (source, None))
