"""Judges JSON that a model wrote."""

import json
from collections.abc import Mapping
from typing import Any

from sentinel.traffic.schema import broken_keyword

MAX_JSON_CHARACTERS = 131_072
"""Characters in a JSON reply, or in a tool call's arguments. A longer one is not judged."""


class _NotANumberError(ValueError):
    pass


def json_fault(text: str, schema: Mapping[str, Any] | None, until: float) -> str:
    """What is provably wrong with `text`, as the end of a sentence that quotes none of it; else empty."""
    try:
        # Not orjson, which refuses or rounds some valid JSON: long integers, lone surrogates.
        document = json.loads(text, parse_constant=_refuse)
    except json.JSONDecodeError as error:
        fenced = ": it is in a code fence" if text.lstrip().startswith("```") else ""
        return f"is not JSON, at character {error.pos + 1} of {len(text)}{fenced}"
    except _NotANumberError:
        return "is not JSON: it holds NaN or Infinity"
    except (RecursionError, ValueError):  # Too deep, or a number too long, for Python; not wrong.
        return ""
    keyword = broken_keyword(document, schema, until) if schema else ""
    return f"breaks the schema's `{keyword}`" if keyword else ""


def _refuse(_constant: str) -> None:
    raise _NotANumberError
