"""The fingerprint last seen for each model and its settings, on which the template's length depends."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter

from sentinel.core.fingerprint import Fingerprint
from sentinel.core.live import Target
from sentinel.probes.families.fingerprint import REPEATS, fingerprint_of
from sentinel.shadow.results import Result

_MOST = 256
_SAVED = TypeAdapter(dict[str, Fingerprint])


def _key(target: Target) -> str:
    return json.dumps([target.model, target.dialect, dict(target.reasoning)], sort_keys=True)


def has_changed(result: Result) -> bool:
    return any(seen.signal == "fingerprint_change" and seen.value for seen in result.observations)


class Fingerprints:
    def __init__(self) -> None:
        self._seen: dict[str, Fingerprint] = {}

    def of(self, target: Target) -> Fingerprint | None:
        return self._seen.get(_key(target))

    def set(self, target: Target, fingerprint: Fingerprint) -> None:
        self._seen[_key(target)] = fingerprint
        if len(self._seen) > _MOST:
            del self._seen[next(iter(self._seen))]

    def record(self, result: Result) -> None:
        """Keep a first or a changed fingerprint, so that one change is reported once."""
        replies = [call.reply for call in result.calls if call.reply]
        if len(replies) == REPEATS and (has_changed(result) or result.plan.fingerprint is None):
            self.set(result.plan.target, fingerprint_of(replies))

    def dump(self) -> dict[str, Any]:
        return {"seen": _SAVED.dump_python(self._seen, mode="json")}

    def restore(self, saved: Mapping[str, Any]) -> None:
        self._seen = _SAVED.validate_python(saved.get("seen"))
