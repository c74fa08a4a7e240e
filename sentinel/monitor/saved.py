"""What is known of the models' baselines and servers, as the state folder's documents, and back."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, Field

from sentinel.baseline.file import BaselineLevel, Limits, ModelBaseline, Thinking
from sentinel.baseline.proof import Proof
from sentinel.client.client import Client
from sentinel.monitor.prober import Prober
from sentinel.store.state import Restore


class _Baselines(BaseModel):
    learnt: list[ModelBaseline]
    pinned: dict[str, float]
    tasks: str = ""
    pinned_levels: dict[str, dict[str, str]] = {}


class _Retired(BaseModel):
    learnt: dict[str, ModelBaseline]


class _Model(Proof, BaseModel):
    suspicions: list[tuple[str, int, Annotated[float, Field(ge=0, allow_inf_nan=False)]]] = []
    """Family, wording and suspicion."""
    shapes: tuple[BaselineLevel, ...] = ()
    limits: Limits = {}
    thinking: tuple[Thinking, ...] = ()


class _Models(BaseModel):
    models: dict[str, _Model]


def dump(client: Client, prober: Prober) -> dict[str, dict[str, Any]]:
    shared, known = client.baselines, client.registry.known
    learnt = [it for model in known.values() if (it := model.reference.learnt) and (it.levels or it.fingerprints)]
    models = {
        name: _Model(
            **dict(subject.server.proof),
            suspicions=[(*key, it) for key, it in subject.model.reference.wordings.suspicions.items()],
            shapes=subject.model.reference.shapes,
            limits=subject.model.reference.own_limits,
            thinking=subject.server.thinking,
        )
        for name, subject in prober.subjects.items()
    }
    documents = {
        "retired": _Retired(learnt=shared.retired),
        "baselines": _Baselines(
            learnt=learnt, pinned=shared.pinned_at, tasks=shared.tasks_digest, pinned_levels=shared.pinned_levels
        ),
        "models": _Models(models={name: model for name, model in models.items() if model != _Model()}),
    }
    return {name: document.model_dump(mode="json") for name, document in documents.items()}


def self_learnt(baselines: Mapping[str, Any]) -> list[ModelBaseline]:
    """Those in the document of that name. Raises ValueError."""
    return [it for it in _Baselines.model_validate(baselines).learnt if it.levels]


def restorers(client: Client, prober: Prober) -> dict[str, Restore]:
    """For each document, what takes it up or raises ValueError. Use them after the evidence, and before any file."""
    shared, registry = client.baselines, client.registry

    def retired(saved: Mapping[str, Any]) -> None:
        shared.retired = _Retired.model_validate(saved).learnt

    def baselines(saved: Mapping[str, Any]) -> None:
        state = _Baselines.model_validate(saved)
        shared.pinned_at, shared.pinned_levels, shared.tasks_digest = state.pinned, state.pinned_levels, state.tasks
        for baseline in state.learnt:
            registry.model(baseline.model).reference.learnt = baseline

    def models(saved: Mapping[str, Any]) -> None:
        for name, it in _Models.model_validate(saved).models.items():
            subject = prober.subject(registry.model(name))
            subject.model.reference.wordings.suspicions |= {(family, at): value for family, at, value in it.suspicions}
            subject.model.reference.shapes, subject.model.reference.own_limits = it.shapes, it.limits
            subject.server.thinking = it.thinking
            if it.accepted or it.passed:
                subject.server.restore(it)

    return {"retired": retired, "baselines": baselines, "models": models}
