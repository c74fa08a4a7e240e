"""Which proofs and shapes go into the fleet's record, and which of them hold for a pod.

Every write is sent to every pod, so what is written is bounded by time, however many pods have something to say.
"""

from collections.abc import Iterable
from typing import TypeVar

from sentinel.baseline.file import BaselineLevel, ModelBaseline
from sentinel.baseline.proof import RECORDED, Proof
from sentinel.fleet.record import Finding, Record, Shared, SharedProof, SharedShape

_MAX_PROOFS, _MAX_SHAPES = 8, 16
_PROOF_KEPT, _SHAPE_KEPT = 600.0, 86_400.0
"""The seconds for which one is not replaced."""

Found = TypeVar("Found", bound=Finding)


def adding(record: Record, finding: SharedProof | SharedShape) -> Record:
    if isinstance(finding, SharedProof):
        return record.sharing(proofs=_with_proof(record.shared.proofs, finding))
    return record.sharing(shapes=_with_shape(record.shared.shapes, finding))


def proofs_for(shared: Shared, baseline: ModelBaseline, revision: str) -> list[Proof]:
    is_own = baseline.origin and baseline.origin.revision == revision
    found = [it.proof for it in _of(shared.proofs, baseline) if it.revision == revision]
    return [Proof(passed=RECORDED), *found] if is_own else found


def shapes_for(shared: Shared, baseline: ModelBaseline, revision: str) -> list[BaselineLevel]:
    """Not those of a later revision, or a pod would page for what only its successor can do."""
    order = [baseline.origin.revision if baseline.origin else "", *(it.revision for it in _of(shared.proofs, baseline))]

    def place(name: str) -> int:
        return order.index(name) if name in order else len(order)

    return [it.level for it in _of(shared.shapes, baseline) if place(it.revision) <= place(revision)]


def _of(findings: Iterable[Found], baseline: ModelBaseline) -> list[Found]:
    return [it for it in findings if (it.model, it.baseline) == (baseline.model, baseline.created)]


def _with_proof(proofs: tuple[SharedProof, ...], new: SharedProof) -> tuple[SharedProof, ...]:
    """A revision has one for the baseline's own server, and one for a changed one."""

    def key(it: SharedProof) -> object:
        return it.model, it.baseline, it.revision, it.proof.accepted is None

    kept = {key(it): it for it in proofs}
    if key(new) not in kept or new.time > kept[key(new)].time + _PROOF_KEPT:
        kept[key(new)] = new
    return (*kept.values(),)[-_MAX_PROOFS:]


def _with_shape(shapes: tuple[SharedShape, ...], new: SharedShape) -> tuple[SharedShape, ...]:
    own = [it for it in shapes if (it.model, it.baseline) == (new.model, new.baseline)]
    is_full = len(own) >= _MAX_SHAPES and new.time < own[0].time + _SHAPE_KEPT
    if is_full or any(it.level.probe == new.level.probe for it in own):
        return shapes
    return (*(it for it in shapes if it.model != new.model), *[*own, new][-_MAX_SHAPES:])
