"""The observations log: a JSON line per observation, with no examples and no text."""

import logging
import os
import re
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, get_args

import orjson

from sentinel.core.errors import InputError, unknown_name
from sentinel.core.observation import ALL, Observation, Recorded
from sentinel.core.signals import SIGNALS
from sentinel.store.documents import json_errors
from sentinel.store.lines import LineFile
from sentinel.store.text import KIB, MIB, read_lines

MAX_PENDING = 50_000
"""Observations that wait in memory while the disk or a full pipe refuses writes. Later ones are dropped."""
MAX_LINE = 64 * KIB
"""A line of the observations log, which may have any number. A replay refuses a longer one."""

_START = b'{"signal":'
_STRING = re.compile(r'"(?:[^"\\]|\\.?)*+"?')
_MAX_TIME = 1e11
"""Past the year 5000, so surely in milliseconds."""
_MAX_COUNT = 1e15
_KINDS = get_args(Recorded.__annotations__["kind"])

log = logging.getLogger(__name__)


class ObservationLog:
    """`append` is for the event loop, `flush` for a worker thread."""

    def __init__(self, path: Path, max_mib: int | None = None) -> None:
        self.path = path
        self.dropped = 0
        """Observations left out because too many were waiting for the disk."""
        self._pending: deque[Observation] = deque()
        self._begun = 0
        """How many bytes of the first waiting line a pipe has already taken."""
        self._file = LineFile(path, max_mib and max_mib * MIB, _mend_last_line)
        self._flushing = threading.Lock()

    def append(self, observation: Observation) -> None:
        if len(self._pending) >= MAX_PENDING:
            self.dropped += 1
        else:
            self._pending.append(observation._replace(example=None) if observation.example else observation)

    def flush(self) -> None:
        """On OSError, what was not written keeps waiting. The file is opened each time, so others can rotate it."""
        with self._flushing:
            batch = [self._pending.popleft() for _ in range(len(self._pending))]
            data, done = b"".join(map(_line, batch)), self._begun
            try:
                for offset in self._file.append(data, self._begun):
                    done = offset
            finally:
                self._pending.extendleft(reversed(batch[data.count(b"\n", 0, done) :]))
                self._begun = done - (data.rfind(b"\n", 0, done) + 1)


def _line(observation: Observation) -> bytes:
    record: dict[str, Any] = {
        "signal": observation.signal,
        "model": observation.model.encode(errors="replace").decode(),
        "slice": observation.slice,
        "value": float(observation.value),
    }
    if observation.control is not None:
        record["control"] = float(observation.control)
    record["time"] = round(observation.time, 3)
    if observation.level:
        record["level"] = observation.level
    if observation.recorded:
        record["recorded"] = observation.recorded._asdict()
    if observation.load:
        record["load"] = observation.load
    return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)


def _mend_last_line(descriptor: int) -> None:
    """Remove a partly written last record, as a kill leaves. Any other unfinished line is kept, and gets a newline."""
    size = os.fstat(descriptor).st_size
    if not size or os.pread(descriptor, 1, size - 1) == b"\n":
        return
    tail = os.pread(descriptor, MAX_LINE, max(0, size - MAX_LINE)).rpartition(b"\n")[2]
    if _START.startswith(tail.rstrip(b"\0")[: len(_START)]) and _is_cut_off(tail.decode(errors="replace")):
        os.ftruncate(descriptor, size - len(tail))
    else:
        os.write(descriptor, b"\n")


def _is_cut_off(line: str) -> bool:
    return "}" not in _STRING.sub("", line)


def read_observations(path: Path) -> Iterator[tuple[int, Observation]]:
    """Stream a log, with line numbers. A line that has no time gets 0."""
    source = str(path)
    for number, line in read_lines(path, MAX_LINE):
        if not line.strip():
            continue
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError:
            if not line.endswith("\n") and line.startswith(("{", "\0")) and _is_cut_off(line):
                log.warning("%s:%d: the last line is cut off, and was left out", source, number)
                return
            if line.strip() == "[":
                raise InputError(source, "expected one object a line, not a JSON array", number) from None
            with json_errors(source, number):
                raise
        try:
            observation = _observation(record)
        except ValueError as error:
            raise InputError(source, str(error), number) from None
        yield number, observation


def _observation(record: object) -> Observation:
    if not isinstance(record, dict):
        raise ValueError('expected one object a line, such as {"signal": "context_recall", "model": "m", "value": 1}')
    name = _label(record, "signal")
    if name not in SIGNALS:
        raise ValueError(unknown_name("signal", name, SIGNALS))
    signal = SIGNALS[name]
    value = _number(record, "value", _MAX_COUNT if signal.kind == "count" else 1)
    control = _number(record, "control", 1) if signal.has_control else None
    model, slice_, level = _label(record, "model"), _label(record, "slice", ALL), _label(record, "level", "")
    time, recorded = _time(record.get("time")), record.get("recorded")
    load = 0 if record.get("load") is None else int(_number(record, "load", _MAX_COUNT))
    return Observation(name, model, slice_, value, control, time, level, None, _recorded(recorded), load)


def _recorded(written: Any) -> Recorded | None:
    if written is None:
        return None
    if not isinstance(written, dict) or written.get("kind") not in _KINDS:
        raise ValueError(f"recorded must be an object whose kind is one of {', '.join(_KINDS)}")
    shares = _number(written, "before", 1), _number(written, "expected", 1)
    return Recorded(written["kind"], *shares, _number(written, "era", _MAX_TIME))


def _label(record: dict[str, Any], key: str, default: str | None = None) -> str:
    value = record.get(key)
    if value is None or value == "":
        if default is None:
            raise ValueError(f"{key} is missing")
        return default
    if type(value) not in (str, int):
        raise ValueError(f"{key} must be text")
    return str(value)


def _number(record: dict[str, Any], key: str, most: float) -> float:
    value = record.get(key)
    if value is None:
        raise ValueError(f"{key} is missing")
    if not isinstance(value, int | float) or not 0 <= value <= most:
        raise ValueError(f"{key} must be a number from 0 to {most:g}, without quotes")
    return float(value)


def _time(written: object) -> float:
    if written is None:
        return 0.0
    if isinstance(written, str):
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(written)
            written = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    if isinstance(written, bool) or not isinstance(written, int | float) or not 0 <= written < _MAX_TIME:
        raise ValueError("time must be Unix time in seconds, or a date such as 2026-03-14T09:30:00Z")
    return float(written)
