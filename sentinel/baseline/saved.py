"""All models' references as the state folder's three documents, and back."""

from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any

from pydantic import BaseModel, Field, TypeAdapter

from sentinel.baseline.file import ModelBaseline
from sentinel.baseline.reference import Reference
from sentinel.baseline.terms import Terms
from sentinel.core.fingerprint import Fingerprint

_KEY = TypeAdapter(tuple[str, str, Any])


class _Baselines(BaseModel):
    learnt: list[ModelBaseline]
    pinned: dict[str, float]
    tasks: str = ""


class _Fingerprints(BaseModel):
    seen: dict[str, Fingerprint]
    """By the JSON of the model, the dialect and the reasoning settings."""


class _Wordings(BaseModel):
    suspicions: list[tuple[str, str, int, Annotated[float, Field(ge=0, allow_inf_nan=False)]]]
    """Model, family, wording and suspicion."""


def dump(terms: Terms, references: Iterable[Reference]) -> dict[str, dict[str, Any]]:
    baselines = _Baselines(learnt=[], pinned=terms.pinned_at, tasks=terms.tasks_digest)
    fingerprints, wordings = _Fingerprints(seen={}), _Wordings(suspicions=[])
    for reference in references:
        if reference.learnt and (reference.learnt.levels or reference.learnt.traces):
            baselines.learnt.append(reference.learnt)
        fingerprints.seen |= reference.fingerprints
        wordings.suspicions += [(reference.model, *key, value) for key, value in reference.wordings.suspicions.items()]
    documents = {"baselines": baselines, "fingerprints": fingerprints, "wordings": wordings}
    return {name: document.model_dump(mode="json") for name, document in documents.items()}


def restorers(terms: Terms, reference: Callable[[str], Reference]) -> dict[str, Callable[[Mapping[str, Any]], None]]:
    """For each document, what takes it up or raises ValueError. Use them before `Terms` is given its files."""

    def baselines(saved: Mapping[str, Any]) -> None:
        state = _Baselines.model_validate(saved)
        terms.pinned_at, terms.tasks_digest = state.pinned, state.tasks
        for baseline in state.learnt:
            reference(baseline.model).learnt = baseline

    def fingerprints(saved: Mapping[str, Any]) -> None:
        seen = _Fingerprints.model_validate(saved).seen
        for key, model in [(key, _KEY.validate_json(key)[0]) for key in seen]:
            reference(model).fingerprints[key] = seen[key]

    def wordings(saved: Mapping[str, Any]) -> None:
        for model, family, wording, suspicion in _Wordings.model_validate(saved).suspicions:
            reference(model).wordings.suspicions[family, wording] = suspicion

    return {"baselines": baselines, "fingerprints": fingerprints, "wordings": wordings}
