"""Puts a reference's questions to a candidate until the gate has its verdict. `compare` and `check` both come here."""

from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from sentinel.app.session import MAX_FAILURES, Session
from sentinel.baseline import bank
from sentinel.baseline.bank import Item
from sentinel.baseline.file import ModelBaseline
from sentinel.baseline.limits import gate_for
from sentinel.client.model import Model
from sentinel.client.results import Call, Result, excerpt
from sentinel.core.cancel import all_of
from sentinel.probes.trial import Question
from sentinel.report.view import Flip

AskReference = Callable[[Item, Question], Awaitable[Result]]


@dataclass(frozen=True, slots=True)
class Pair:
    item: Item
    was_right: bool
    result: Result
    """The candidate's."""
    reference: Call | None = None
    """Only a live reference has one."""

    @property
    def is_right(self) -> bool:
        return self.result.calls[-1].right


def recorded_items(
    session: Session, model: Model, baseline: ModelBaseline, rng: Random
) -> tuple[list[Item], list[str]]:
    """The baseline's questions for the enabled families, and a notice of those that must be left out."""
    baselines, items, notices = session.baselines, list[Item](), []
    tasks = baselines.tasks_for(model.name, baseline.model)
    for level in baseline.levels:
        if (family := baselines.families.get(level.probe)) is None:
            continue
        if level.bank is None:
            items += bank.unpaired(level, family, tasks, rng) if level in model.reference.levels() else ()
            continue
        found, held = bank.rebuilt(level, family, tasks), len(bank.entries(level.bank))
        items += found
        if len(found) < held:
            why = "are no longer among the tasks" if family.needs_tasks else "can no longer be rebuilt exactly"
            notices.append(
                f"{held - len(found):,} of the baseline's {held:,} {family.name} questions {why}, and are left out."
            )
    return items, notices


class Pairing:
    def __init__(
        self,
        session: Session,
        model: Model,
        items: Sequence[Item],
        limit: float,
        rng: Random,
        *,
        own_limits: Mapping[str, float] | None = None,
        first: Collection[str] = (),
        ask_reference: AskReference | None = None,
    ) -> None:
        self.gate = gate_for(items, limit, rng, own_limits or {}, first, by_group=True)
        self.pairs: list[Pair] = []
        self.problems: dict[str, str] = {}
        """By family: why a question last got no pair of answers."""
        self.unanswered = Counter[str]()
        self._session, self._model, self.items, self._ask_reference = session, model, items, ask_reference
        self._controls = {level.probe: level for level in model.reference.levels()}
        self._asked: set[str] = set()
        self._in_a_row = Counter[str]()

    async def run(self) -> None:
        concurrency = self._session.settings.probes.concurrency
        while batch := [index for _ in range(concurrency) if (index := self.gate.next()) is not None]:
            self._session.progress(f"comparing {self.items[batch[0]].family.name}", len(self.pairs), None)
            await all_of(map(self._pair, batch))

    def notices(self) -> list[str]:
        return [
            f"{self.unanswered[name]:,} {name} questions went unanswered: {why}." for name, why in self.problems.items()
        ]

    def flips(self) -> list[Flip]:
        return [self._flip(pair) for pair in self.pairs if pair.was_right != pair.is_right and pair.item.is_paired]

    def _flip(self, pair: Pair) -> Flip:
        item, failure = pair.item, pair.result.observations[0].example
        shown = failure or self._session.caller.example(pair.result.calls[-1], "")
        name = item.task.id if item.task else f"{item.seed:012x}"
        before = excerpt(pair.reference.reply_text) if pair.reference else ""
        texts = shown.question, shown.expected, shown.reply, before, shown.note, shown.curl
        return Flip(pair.was_right, item.family.name, item.level, name, *texts)

    async def _pair(self, index: int) -> None:
        item, session = self.items[index], self._session
        question, was_right, allowance, reference = item.question(), item.was_right, item.allowance, None
        if (digest := bank.digest_of(question)) in self._asked:
            self.gate.drop(index, is_repeat=True)
            return
        self._asked.add(digest)
        if self._ask_reference:
            result = await self._ask_reference(item, question)
            if result.problem:
                self._drop(index, f"at the reference, {result.problem}")
                return
            reference = result.calls[-1]
            was_right, allowance = reference.right, allowance or reference.request.prompt.max_tokens
        assert was_right is not None
        assert allowance is not None
        # What is logged has the control of `sentinel run`, so that `rules replay` can judge it.
        level = self._controls.get(item.family.name)
        control = level.control(item.wording if level.wordings else None) if level else float(was_right)
        result = await session.trials.again(self._model, item, question, allowance, control)
        if result.problem:
            self._drop(index, result.problem, is_owed=item.task is not None)
            await session.blame(self._model, result)
            return
        self._in_a_row[item.family.name] = 0
        self.pairs.append(Pair(item, was_right, result, reference))
        self.gate.record(index, before=was_right, now=self.pairs[-1].is_right)

    def _drop(self, index: int, why: str, *, is_owed: bool = False) -> None:
        family = self.items[index].family.name
        self.problems[family] = why.rstrip(".")
        self.unanswered[family] += 1
        self._in_a_row[family] += 1
        self.gate.drop(index, is_owed=is_owed)
        if self._in_a_row[family] >= MAX_FAILURES:
            self.gate.drop_family(family)
