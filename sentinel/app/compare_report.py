"""Builds the report of `sentinel compare`."""

from collections.abc import Sequence

from sentinel.app.compared import Compared
from sentinel.app.verdict import ModelComparison, Results, decide
from sentinel.baseline.change import Change
from sentinel.core.covered import Covered
from sentinel.report import comparison
from sentinel.report.limits import limit_results
from sentinel.report.view import Report, Side


def compare_report(
    *,
    time: float,
    reference: Side,
    candidate: Side,
    limit: float,
    changed: bool | None,
    change: Change | None,
    long_prompt: bool,
    found: Compared | None,
    tokens: int,
    covered: Covered | None,
    failure: str,
    out_of_tokens: str,
    notices: Sequence[str],
) -> Report:
    """`failure` or `out_of_tokens` says why it stopped early, which is of no account once there is a verdict."""
    gate, flips = (found.gate, comparison.flips(found.pairs, found.subject.client.caller)) if found else (None, [])
    verdict = gate.verdict if gate else "undecided"
    if verdict != "undecided":
        failure = out_of_tokens = ""
    smallest, words = ((found.smallest() or (None,))[0], found.fault) if found else (None, "")
    compared = {candidate.model: ModelComparison(gate, smallest=words)}
    levels = {item.family.name: item.level for item in found.items} if found else {}
    return Report(
        launch=decide(Results("compare", compared, failure=failure, out_of_tokens=out_of_tokens, covered=covered)),
        mode="compare",
        time=time,
        upstream=candidate.source,
        models=(candidate.model,),
        notices=tuple(notices),
        tokens_spent=tokens,
        verdict=verdict,
        summary=f"{comparison.summary(gate, out_of_tokens or failure)} {words}".strip(),
        covered=covered,
        limits=limit_results(found.subject.model.reference.own_limits) if found else {},
        smallest=smallest,
        changed=changed,
        change=change,
        long_prompt=long_prompt,
        limit=limit,
        could_have_missed=comparison.could_have_missed(gate.pool) if gate else None,
        reference=reference,
        candidate=candidate,
        families=comparison.family_results(gate, levels) if gate else (),
        lost=tuple(flip for flip in flips if flip.is_lost),
        gained=tuple(flip for flip in flips if not flip.is_lost),
    )
