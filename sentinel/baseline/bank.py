"""A bank's questions. The file only names each one; it is built again from its name, and must come out the same."""

import hashlib
import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple, Self

from sentinel.baseline.comparison import COSTLY, LARGE, Slot
from sentinel.baseline.file import Bank, BaselineLevel, is_all_but_never_missed
from sentinel.core.task import Task
from sentinel.probes.paths import codes
from sentinel.probes.trial import Family, Question, Scene, UnsuitableError

_MAX_NEW = 2000
_MIN_GROUP = 8
"""With fewer tasks, not even the loss of them all could fail a group."""


class Entry(NamedTuple):
    digest: str
    seed: int | None = None
    """None for one of the operator's tasks, which its digest alone names."""
    wording: int | None = None

    def __str__(self) -> str:
        return "/".join([self.digest, *(f"{part:x}" for part in self[1:] if part is not None)])

    @classmethod
    def parse(cls, written: str) -> Self:
        digest, *parts = written.split("/")
        return cls(digest, *(int(part, 16) for part in parts))


@dataclass(frozen=True, slots=True)
class Item:
    """A question for the gate."""

    family: Family
    level: str
    seed: int
    wording: int | None
    allowance: int | None
    """None where the reference has yet to show what it needs."""
    cost: float
    was_right: bool | None = None
    task: Task | None = None
    digest: str = ""
    """Of the question as it was recorded. Empty for a new one."""
    at_limit: bool = False

    @property
    def is_paired(self) -> bool:
        """False if `was_right` is the outcome of another question of the same level."""
        return bool(self.digest) or self.was_right is None

    @property
    def slot(self) -> Slot:
        slot, path = Slot(self.family.name, self.wording, self.cost, self.was_right, self.at_limit), self.family.path
        if path and path.is_shaped and self.cost > LARGE:
            return slot._replace(path="large shape", bases=path.bases)
        if path and path.has_code and path.is_costly and self.cost <= COSTLY:
            return slot._replace(path="shared prefix", bases=path.bases)
        # Thinking makes every path costly.
        is_costly = path and (path.is_costly or self.cost > COSTLY)
        return slot._replace(path="costly path" if is_costly else "path", bases=path.bases) if path else slot

    def question(self) -> Question:
        """Raises UnsuitableError unless it comes out exactly as it was recorded."""
        if self.family.has_level(self.level) and (self.wording or 0) < self.family.wordings:
            question = build(self.family, self.level, self.seed, self.wording, [self.task] if self.task else ())
            if self.digest in ("", digest_of(question)):
                return question
        raise UnsuitableError("this version of Sentinel can't rebuild them exactly; record the baseline again")


def build(family: Family, level: str, seed: int, wording: int | None, tasks: Sequence[Task] = ()) -> Question:
    assert family.plain is not None
    # A bare scene, so that the question doesn't depend on this process's tokenizer, traffic or limits.
    return family.plain(Random(seed), level, Scene(max_prompt_tokens=sys.maxsize, tasks=tasks, wording=wording))


def digest_of(question: Question) -> str:
    """Of all that the model reads, and of the answer."""
    prompt, expected = question.prompt, question.expected
    read = [[message.role, message.text, message.tool_calls] for message in prompt.messages]
    tools = [[tool.name, tool.description, tool.parameters] for tool in prompt.tools]
    named = [read, tools, expected.kind, expected.value, *filter(None, [prompt.as_written])]
    return hashlib.sha256(json.dumps(named).encode()).hexdigest()[:10]


def by_digest(family: Family, tasks: Sequence[Task]) -> dict[str, Task]:
    """Tasks that ask the same are one question."""
    return {digest_of(build(family, family.levels[0], 0, None, [task])): task for task in tasks}


def bank_of(outcomes: Iterable[tuple[Entry, bool]]) -> Bank:
    listed = sorted(outcomes, key=lambda outcome: outcome[0].digest)
    right, wrong = (" ".join(str(entry) for entry, was in listed if was is wanted) for wanted in (True, False))
    return Bank(right=right, wrong=wrong)


def entries(bank: Bank) -> list[tuple[Entry, bool]]:
    return [
        (Entry.parse(word), was) for text, was in ((bank.right, True), (bank.wrong, False)) for word in text.split()
    ]


def recorded_items(level: BaselineLevel, family: Family, tasks: Sequence[Task]) -> Iterator[Item]:
    """The level's questions, not yet built."""
    own = by_digest(family, tasks) if family.needs_tasks else {}
    for (digest, seed, wording), right in entries(level.bank or Bank()):
        asked = family, level.level, seed or 0, wording, level.allowance, level.cost
        yield Item(*asked, right, own.get(digest), digest, level.at_limit)


def new_items(level: BaselineLevel, family: Family, tasks: Sequence[Task], rng: Random) -> Iterator[Item]:
    """New questions, each set against one of the level's outcomes at random."""
    for place, count in enumerate(level.wordings or (level,)):
        trials = min(count.trials, _MAX_NEW)
        for trial in range(trials):
            wording, task = place if level.wordings else None, rng.choice(tasks) if family.needs_tasks else None
            seed, right = rng.getrandbits(48), trial * count.trials < count.right * trials
            yield Item(
                family, level.level, seed, wording, level.allowance, level.cost, right, task, at_limit=level.at_limit
            )


def slots_of(items: Sequence[Item]) -> list[Slot]:
    """Each large enough group of tasks is a stratum. Codes that were all but never missed have their own row."""
    sizes = Counter(item.task.group for item in items if item.task)
    apart = {name for name, size in sizes.items() if _MIN_GROUP <= size < sizes.total()}
    slots = [it.slot._replace(wording=it.task.group) if it.task and it.task.group in apart else it.slot for it in items]
    copied = [bool(it.was_right) for it in slots if it.family == codes.PATH]
    is_sure = is_all_but_never_missed(sum(copied), len(copied))
    return [it._replace(path="sure code") if is_sure and it.family == codes.PATH else it for it in slots]


def narrowed(level: BaselineLevel, digests: Iterable[str]) -> BaselineLevel | None:
    """The level as if it had been recorded on only these questions."""
    assert level.bank is not None
    wanted = set(digests)
    kept = [(entry, right) for entry, right in entries(level.bank) if entry.digest in wanted]
    counts = {"trials": len(kept), "right": sum(right for _, right in kept), "tokens": round(level.cost * len(kept))}
    return level.model_copy(update=counts | {"bank": bank_of(kept)}) if kept else None
