"""What the ConfigMap `NAME-baseline` holds. None of it is users' text."""

import gzip
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

from sentinel.baseline.draft import Draft
from sentinel.baseline.file import BaselineFile, BaselineLevel, ModelBaseline
from sentinel.baseline.merge import with_model
from sentinel.baseline.proof import Proof
from sentinel.core.errors import InputError
from sentinel.fleet.api import Api, ApiError, Fields
from sentinel.store.baselines import NOTHING_TO_UNDO, baseline_text, fitted
from sentinel.store.documents import parse_json_model
from sentinel.store.text import MIB

MAX_RECORD_BYTES = MIB
"""A fleet's ConfigMap, which holds about three models' baselines. One that doesn't fit is refused."""
BASELINE, _PREVIOUS, _SHARED, _DRAFT = "baseline.json", "previous.json.gz", "shared.json.gz", "draft.json.gz"
_TRIES = 8
_BASELINES_SHARE = 0.7
"""The rest is for the earlier ones, packed, and for what the pods share."""


class _Frozen(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Finding(_Frozen):
    """What one pod found out, for the others."""

    model: str
    baseline: float
    """When the baseline that it goes with was made."""
    revision: str
    time: float


class SharedProof(Finding):
    proof: Proof


class SharedShape(Finding):
    level: BaselineLevel


class Attempt(_Frozen):
    """The latest at recording a baseline."""

    count: int
    time: float
    by: str
    failure: str = ""


class Shared(_Frozen):
    version: Literal[1] = 1
    proofs: tuple[SharedProof, ...] = ()
    """In the order in which their revisions were first proved."""
    shapes: tuple[SharedShape, ...] = ()
    attempt: Attempt | None = None


@dataclass(frozen=True)
class Record:
    text: str = ""
    """A baseline file's."""
    previous: bytes = b""
    """The one that it replaced, packed."""
    shared: Shared = field(default_factory=Shared)
    draft: bytes = b""
    """Of the recording that is under way, packed."""

    @classmethod
    def parse(cls, fields: Fields, source: str) -> Self:
        """Raises InputError if it is damaged, or has anything that this version would lose by writing it."""
        kinds = {BASELINE: str, _PREVIOUS: bytes, _SHARED: bytes, _DRAFT: bytes}
        for key, value in fields.items():
            if kinds.get(key) is not type(value):
                raise InputError(source, f"this version of Sentinel keeps no {key[:80]!r} of that kind there")
        packed = {key: value for key, value in fields.items() if isinstance(value, bytes)}
        shared, text, where = Shared(), str(fields.get(BASELINE, "")), f"{source}, {_SHARED}"
        if _SHARED in packed:
            shared = parse_json_model(_unpacked(packed[_SHARED], where), where, Shared)
        try:
            if BASELINE in fields:
                _baseline(text)
        except InputError as error:
            raise InputError(f"{source}, {BASELINE}", error.cause, error.line) from None
        return cls(text, packed.get(_PREVIOUS, b""), shared, packed.get(_DRAFT, b""))

    def fields(self, source: str) -> Fields:
        """Raises InputError if they don't fit. A draft only saves tokens, so it gives way."""
        shared = _packed(self.shared.model_dump_json(exclude_none=True)) if self.shared != Shared() else b""
        fields: dict[str, str | bytes] = {BASELINE: self.text, _PREVIOUS: self.previous, _SHARED: shared}
        room = MAX_RECORD_BYTES - sum(map(len, fields.values()))
        if room < 0:
            raise InputError(source, "this would not fit its 1 MiB; give each model a fleet of its own")
        fields[_DRAFT] = self.draft if len(self.draft) <= room else b""
        return {key: value for key, value in fields.items() if value}

    @property
    def baseline(self) -> BaselineFile | None:
        return _baseline(self.text) if self.text else None

    def has(self, model: str) -> bool:
        return bool(self.baseline and any(model in (it.model, *it.stands_for) for it in self.baseline.models))

    def sharing(self, **changes: object) -> Self:
        return replace(self, shared=self.shared.model_copy(update=changes))

    def with_models(self, new: Iterable[ModelBaseline]) -> Self:
        """A renamed model's old baseline stays for the pods that still serve it. Older ones stay while they fit."""
        models, needed = list(self.baseline.models) if self.baseline else [], set[str]()
        for baseline in new:
            models = with_model(models, fitted(baseline))
            needed |= {baseline.model, baseline.origin.was if baseline.origin else ""}
        past = {it.origin.was for it in models if it.origin} - needed
        for old in sorted((it for it in models if it.model in past), key=lambda it: it.created):
            if len(baseline_text(models)) > _BASELINES_SHARE * MAX_RECORD_BYTES:
                models.remove(old)
        return replace(self, text=baseline_text(models), draft=b"").sharing(attempt=None)

    def accepting(self, new: Iterable[ModelBaseline]) -> Self:
        return replace(self.with_models(new), previous=_packed(self.text) if self.text else b"")

    def undone(self, source: str) -> Self:
        if not self.previous:
            raise InputError(source, NOTHING_TO_UNDO)
        text = _unpacked(self.previous, f"{source}, {_PREVIOUS}")
        parse_json_model(text, f"{source}, {_PREVIOUS}", BaselineFile)
        return replace(self, text=text, previous=_packed(self.text))

    def with_draft(self, draft: Draft | None) -> Self:
        return replace(self, draft=_packed(draft.model_dump_json()) if draft else b"")

    def open_draft(self) -> Draft:
        try:
            return parse_json_model(_unpacked(self.draft, _DRAFT), _DRAFT, Draft)
        except InputError:
            return Draft()


class FleetStore:
    """The ConfigMap. Each method raises ApiError, or InputError if it is damaged or newer."""

    def __init__(self, api: Api, fleet: str) -> None:
        self._api, self.name = api, f"{fleet}-baseline"
        self.source = f"ConfigMap {self.name}"

    async def read(self) -> Record:
        found = await self._api.read("ConfigMap", self.name)
        return Record.parse(found.fields if found else {}, self.source)

    async def update(self, change: Callable[[Record], Record]) -> Record:
        """The `change` is made to the latest content, and again if another writer got there first."""
        for _ in range(_TRIES):
            found = await self._api.read("ConfigMap", self.name)
            new = change(old := Record.parse(found.fields if found else {}, self.source))
            if new == old:
                return old
            found = found or await self._api.ensure("ConfigMap", self.name)
            is_as_read = Record.parse(found.fields, self.source) == old
            if is_as_read and await self._api.write("ConfigMap", self.name, found, new.fields(self.source)):
                return new
        raise ApiError(f"others changed the {self.source} {_TRIES} times in a row while it was being written")


@lru_cache(maxsize=2)
def _baseline(text: str) -> BaselineFile:
    return parse_json_model(text, BASELINE, BaselineFile)


def _packed(text: str) -> bytes:
    return gzip.compress(text.encode(), 6, mtime=0)


def _unpacked(packed: bytes, source: str) -> str:
    try:
        return gzip.decompress(packed).decode()
    except (OSError, EOFError, ValueError, zlib.error):
        raise InputError(source, "it can't be unpacked") from None
