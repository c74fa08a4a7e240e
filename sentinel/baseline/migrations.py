"""Turns what earlier releases stored into today's forms, at load. No other file knows the old ones.

Each function takes parsed JSON, and raises ValueError if that is damaged.
"""

import math
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from sentinel.wire.catalogue import DIALECTS

_PROMPT = "Which digit comes after 6?"
_SETTINGS = TypeAdapter(tuple[str, str, dict[str, Any]])
_SUSPICIONS = TypeAdapter(list[tuple[str, str, int, float]])


class _FirstToken(BaseModel):
    """Version 1's fingerprint: how the server began its reply to one prompt."""

    model_config = ConfigDict(allow_inf_nan=False)

    prompt_tokens: int | None = None
    logprobs: dict[str, float] = {}
    noise: Annotated[float, Field(ge=0)] = 0.0
    """In nats."""


def upgraded_baseline(written: Any) -> Any:
    """One model's baseline. Version 1's levels need nothing: they are levels with no recorded answers."""
    if not isinstance(written, Mapping) or "fingerprint" not in written:
        return written
    today = dict(written)
    if (old := today.pop("fingerprint")) is not None and not today.get("traces"):
        today["traces"] = _fingerprints(_FirstToken.model_validate(old))
    return today


def _models_from_fingerprints(saved: Mapping[str, Any]) -> dict[str, Any]:
    """The state folder's `fingerprints.json`, as `models.json`. Of a model's several settings, the first is kept."""
    models: dict[str, Any] = {}
    for key, old in TypeAdapter(dict[str, _FirstToken]).validate_python(saved.get("seen")).items():
        model, dialect, reasoning = _SETTINGS.validate_json(key)
        asked = {"model": model, "dialect": dialect, "path": DIALECTS[dialect].route, "reasoning": reasoning}
        models.setdefault(model, {"accepted": asked | {"created": 0, "traces": _fingerprints(old)}})
    return {"models": models}


def _models_from_wordings(saved: Mapping[str, Any]) -> dict[str, Any]:
    """The state folder's `wordings.json`, as `models.json`."""
    models: dict[str, Any] = {}
    for model, *suspicion in _SUSPICIONS.validate_python(saved.get("suspicions")):
        models.setdefault(str(model), {"suspicions": []})["suspicions"].append(suspicion)
    return {"models": models}


def _fingerprints(old: _FirstToken) -> dict[str, Any]:
    """It has no text, and doesn't say which token was chosen, so its noise rules both out as signs of a change."""
    top = {text: math.exp(min(logprob, 0.0)) for text, logprob in old.logprobs.items()}
    chosen = [max(top, key=top.__getitem__)] if top else []
    short = {"prompt": _PROMPT, "prompt_tokens": old.prompt_tokens or None, "text": "".join(chosen)}
    noise = {"distance": min(old.noise, 1.0), "flips": 1.0, "choices_vary": True}
    return {"short": [short | {"chosen": chosen, "top": [top] * len(chosen)}], "noise": noise}


EARLIER_MODELS = {"fingerprints": _models_from_fingerprints, "wordings": _models_from_wordings}
"""By name, the state folder's documents that `models.json` replaces."""
