"""Chains of facts about invented people: each hop asked alone, then the whole chain at once.

The facts are invented, and stand among decoy chains.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from statistics import fmean
from typing import NamedTuple

from sentinel.core.observation import ALL
from sentinel.core.task import Expected
from sentinel.probes import invented
from sentinel.probes.fitting import fitted
from sentinel.probes.trial import Answer, Family, Question, Scene, Score, Trial, question


class _Size(NamedTuple):
    hops: int
    chains: int
    """One is asked about. The others are decoys with the same relations, so that no hop can be skipped."""


_SIZES = {
    "hops2_few": _Size(2, 2),
    "hops2": _Size(2, 3),
    "hops3": _Size(3, 3),
    "hops4": _Size(4, 3),
    "hops5": _Size(5, 3),
    "hops5_many": _Size(5, 20),
    **{f"hops{hops}": _Size(hops, 3) for hops in (6, 8, 12, 16, 24)},
}
_SETTINGS = (
    ("manager", "mentor", "assistant", "deputy", "recruiter", "trainer"),
    ("doctor", "landlord", "baker", "tailor", "plumber", "barber"),
    ("coach", "captain", "agent", "driver", "sponsor", "physio"),
    ("editor", "publisher", "translator", "lawyer", "printer", "illustrator"),
)
_FACTS = ("The {role} of {who} is {whom}.", "{who}'s {role} is {whom}.", "{whom} is the {role} of {who}.")
_QUESTIONS = ("Who is {}?", "Going by these facts, who is {}?", "What is the name of {}?")


@dataclass(frozen=True, slots=True)
class _World:
    facts: str
    roles: Sequence[str]
    chains: Sequence[Sequence[str]]
    wording: str

    def ask(self, start: int, end: int, part: str = "") -> Question:
        """Who is reached by following the first chain from one place in it to another."""
        described = "".join(f"the {role} of " for role in reversed(self.roles[start:end])) + self.chains[0][start]
        # Only the last hop's candidates are options, so a reply may name the people on the way.
        expected = Expected("text", self.chains[0][end], tuple(sorted(chain[end] for chain in self.chains)))
        text = f"{self.facts}\n\n{self.wording.format(described)}"
        return question(text, expected, max_tokens=48 + 48 * (end - start), part=part)


def _world(rng: Random, level: str, scene: Scene) -> _World:
    hops, count = _SIZES[level]
    names = invented.people(rng, (hops + 1) * count)
    rng.shuffle(names)
    chains = [names[at::count] for at in range(count)]
    setting = rng.choice(_SETTINGS)
    roles = [role for at in range(0, hops, len(setting)) for role in rng.sample(setting, min(hops - at, len(setting)))]
    wording = rng.choice(_FACTS)
    facts = [
        wording.format(role=role, who=chain[hop], whom=chain[hop + 1])
        for chain in chains
        for hop, role in enumerate(roles)
    ]
    rng.shuffle(facts)
    world = _World("\n".join(facts), roles, chains, rng.choice(_QUESTIONS))
    fitted(world.ask(0, hops), level, scene)
    return world


def plain(rng: Random, level: str, scene: Scene) -> Question:
    return _world(rng, level, scene).ask(0, _SIZES[level].hops)


def _trial(rng: Random, level: str, scene: Scene) -> Trial:
    world = _world(rng, level, scene)
    hops: list[Answer] = []
    for hop in range(len(world.roles)):
        hops.append((yield world.ask(hop, hop + 1, f"hop{hop + 1}")))
        if not hops[-1].scored:
            return []
    whole = yield world.ask(0, len(hops), "composite")
    return _scores(hops, whole) if whole.scored else []


def _scores(hops: list[Answer], whole: Answer) -> list[Score]:
    right = sum(hop.right for hop in hops)
    failure = whole if right and not whole.right else None
    note = f"Asked alone, {right} of the {len(hops)} hops were answered rightly."
    scores = [Score("composition_ratio", ALL, float(whole.right), fmean(hop.right for hop in hops), failure, note)]
    if right == len(hops):
        scores.append(Score("composition_failure", ALL, float(not whole.right), failure=failure, note=note))
    return scores


def _fit_level(rng: Random, scene: Scene) -> str | None:
    """As many hops as the steps that users ask for, where they ask for several."""
    asked = [scene.sample.sizes] if scene.sample else scene.sizes
    steps = rng.choice(asked).steps if asked else 0
    return f"hops{min(steps, 5)}" if steps >= 2 else None


FAMILY = Family(
    name="composition",
    summary="Chains of facts: each hop asked alone, then the whole chain",
    levels=tuple(_SIZES),
    default_levels=("hops2", "hops3"),
    trial=_trial,
    plain=plain,
    baseline_levels=("hops2_few", "hops2", "hops3"),
    fit_level=_fit_level,
    core=True,
)
