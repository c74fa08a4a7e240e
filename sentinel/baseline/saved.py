"""All models' references as the state folder's documents, and back."""

from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any

from pydantic import BaseModel, Field, TypeAdapter

from sentinel.baseline.active import ActiveBaseline
from sentinel.baseline.baseline_set import BaselineSet
from sentinel.baseline.file import ModelBaseline
from sentinel.core.fingerprint import FirstToken

_KEY = TypeAdapter(tuple[str, str, Any])


class _Baselines(BaseModel):
    learnt: list[ModelBaseline]
    pinned: dict[str, float]
    tasks: str = ""
    pinned_levels: dict[str, dict[str, str]] = {}


class _Retired(BaseModel):
    learnt: dict[str, ModelBaseline]


class _Fingerprints(BaseModel):
    seen: dict[str, FirstToken]
    """By the JSON of the model, the dialect and the reasoning settings."""


class _Wordings(BaseModel):
    suspicions: list[tuple[str, str, int, Annotated[float, Field(ge=0, allow_inf_nan=False)]]]
    """Model, family, wording and suspicion."""


def dump(terms: BaselineSet, references: Iterable[ActiveBaseline]) -> dict[str, dict[str, Any]]:
    baselines = _Baselines(
        learnt=[], pinned=terms.pinned_at, tasks=terms.tasks_digest, pinned_levels=terms.pinned_levels
    )
    fingerprints, wordings = _Fingerprints(seen={}), _Wordings(suspicions=[])
    for reference in references:
        if reference.learnt and (reference.learnt.levels or reference.learnt.traces):
            baselines.learnt.append(reference.learnt)
        fingerprints.seen |= reference.fingerprints
        wordings.suspicions += [(reference.model, *key, value) for key, value in reference.wordings.suspicions.items()]
    retired = _Retired(learnt=terms.retired)
    documents = {"retired": retired, "baselines": baselines, "fingerprints": fingerprints, "wordings": wordings}
    return {name: document.model_dump(mode="json") for name, document in documents.items()}


def restorers(
    terms: BaselineSet, reference: Callable[[str], ActiveBaseline]
) -> dict[str, Callable[[Mapping[str, Any]], None]]:
    """For each document, what takes it up or raises ValueError. Use them before `BaselineSet` is given its files."""

    def retired(saved: Mapping[str, Any]) -> None:
        terms.retired = _Retired.model_validate(saved).learnt

    def baselines(saved: Mapping[str, Any]) -> None:
        state = _Baselines.model_validate(saved)
        terms.pinned_at, terms.pinned_levels, terms.tasks_digest = state.pinned, state.pinned_levels, state.tasks
        for baseline in state.learnt:
            reference(baseline.model).learnt = baseline

    def fingerprints(saved: Mapping[str, Any]) -> None:
        seen = _Fingerprints.model_validate(saved).seen
        for key, model in [(key, _KEY.validate_json(key)[0]) for key in seen]:
            reference(model).fingerprints[key] = seen[key]

    def wordings(saved: Mapping[str, Any]) -> None:
        for model, family, wording, suspicion in _Wordings.model_validate(saved).suspicions:
            reference(model).wordings.suspicions[family, wording] = suspicion

    return {"retired": retired, "baselines": baselines, "fingerprints": fingerprints, "wordings": wordings}
