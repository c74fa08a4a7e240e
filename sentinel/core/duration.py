"""Durations as operators write them: `30s`, `1h30m`."""

import math
import re
from typing import Annotated

from pydantic import BeforeValidator, WithJsonSchema

_UNITS = {"w": 604800, "d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 0.001}
_PART = r"(\d{1,9}(?:\.\d{1,9})?) ?(ms|[smhdw]) ?"
DURATION_SCHEMA = {"anyOf": [{"type": "string", "pattern": f"^({_PART})+$"}, {"type": "number", "minimum": 0}]}


def parse_duration(written: object) -> float:
    """Return seconds. A bare number is seconds."""
    text = str(written).strip()
    if re.fullmatch(f"(?:{_PART}){{1,6}}", text):
        return sum(float(amount) * _UNITS[unit] for amount, unit in re.findall(_PART, text))
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds < math.inf:
        raise ValueError(f"{text[:40]!r} is not a duration; write one such as 500ms, 30s, 15m, 1h30m or 7d")
    return seconds


def format_duration(seconds: float) -> str:
    """The inverse of `parse_duration`, to the millisecond, in a form that Prometheus reads too."""
    left, parts = round(seconds * 1000), []
    for unit in ("d", "h", "m", "s", "ms"):
        amount, left = divmod(left, round(_UNITS[unit] * 1000))
        if amount:
            parts.append(f"{amount}{unit}")
    return "".join(parts) or "0s"


Duration = Annotated[float, BeforeValidator(parse_duration), WithJsonSchema(DURATION_SCHEMA)]
