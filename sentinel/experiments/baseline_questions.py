"""The two ways to ask against a baseline, which several experiments share: a fresh question, or the comparison's."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

from sentinel.baseline.bank import Item, digest_of
from sentinel.baseline.comparison import LARGE
from sentinel.baseline.epoch import Epoch
from sentinel.baseline.file import BaselineLevel
from sentinel.baseline.history import floor
from sentinel.client.results import Call, Result
from sentinel.core.observation import Recorded
from sentinel.monitor.subject import Subject
from sentinel.probes.trial import Question, UnsuitableError

AskReference = Callable[[Item, Question], Awaitable[Result]]


@dataclass(frozen=True, slots=True)
class Pair:
    """One question of a comparison, with both outcomes."""

    item: Item
    was_right: bool
    result: Result
    """The candidate's."""
    reference: Call | None = None
    """Only a live reference has one."""

    @property
    def is_right(self) -> bool:
        return self.result.calls[-1].right


def fresh_item(subject: Subject, level: BaselineLevel) -> Item:
    reference, family = subject.model.reference, subject.client.baselines.family(level.probe)
    seed = subject.client.trials.next_seed(subject.model, f"{level.probe} fresh", is_unique=True)
    task = Random(seed).choice(reference.tasks) if family.needs_tasks else None
    return Item(
        family, level.level, seed, reference.wordings.choose(level, seed), level.allowance, level.cost, task=task
    )


async def ask_fresh(subject: Subject, level: BaselineLevel, item: Item | None = None) -> Result:
    model, server, item = subject.model, subject.server, item or fresh_item(subject, level)
    before, began = level.count(item.wording).accuracy, server.epoch.began if server.epoch else 0.0
    recorded = Recorded("again" if item.task else "fresh", before, _expected(subject, level, item.wording), began)
    recorded = recorded._replace(kind="large") if level.cost > LARGE and not item.task else recorded
    control = level.control(item.wording)
    result = await subject.client.trials.against_baseline(model, item, item.question(), control, recorded)
    if not result.problem:
        _note(subject, level, item.wording, result, is_fresh=True)
        _count(subject, result)
    return result


class Answers(NamedTuple):
    reference: Result | None
    """Only a live one has any."""
    candidate: Result | None
    """None if the reference gave no answer."""


async def ask_both(
    subject: Subject, epoch: Epoch, item: Item, question: Question, ask_reference: AskReference | None
) -> Answers:
    """It changes nothing that the comparison reads, so it may be sent before its turn."""
    if ask_reference is None:
        return Answers(None, await _ask(subject, epoch, item, question, before=bool(item.was_right)))
    if (theirs := await ask_reference(item, question)).problem:
        return Answers(theirs, None)
    call = theirs.calls[-1]
    item = replace(item, allowance=item.allowance or call.request.prompt.max_tokens)
    return Answers(theirs, await _ask(subject, epoch, item, question, before=call.right))


async def ask_compared(
    subject: Subject,
    epoch: Epoch,
    index: int,
    answers: Callable[[int], Awaitable[Answers]] | None = None,
    on_pair: Callable[[Pair], None] = lambda pair: None,
) -> list[Result]:
    """Get the `answers` to the question that the epoch's comparison gave, and tell it how that went."""
    item, comparison = epoch.items[index], epoch.comparison
    assert comparison is not None
    epoch.tokens += item.cost
    try:
        question = item.question()
    except UnsuitableError as error:
        _drop(epoch, index, str(error))
        return []
    if (digest := digest_of(question)) in epoch.asked:
        comparison.drop(index, is_repeat=True)
        return []
    epoch.asked.add(digest)
    theirs, result = await (answers(index) if answers else ask_both(subject, epoch, item, question, None))
    if result is None:
        _drop(epoch, index, f"at the reference, {theirs and theirs.problem}")
        return []
    if result.halted:
        epoch.asked.remove(digest)
        comparison.retry(index)
    elif result.problem:
        _drop(epoch, index, result.problem, is_owed=item.task is not None, is_outage=result.failures > 1)
    else:
        reference = theirs.calls[-1] if theirs else None
        before = reference.right if reference else bool(item.was_right)
        if level := subject.model.reference.level(item.family.name):
            _note(subject, level, item.wording if level.wordings else None, result, is_fresh=False)
        _count(subject, result)
        if before and result.calls[-1].right and item.digest:
            epoch.kept.add(item.digest)
        on_pair(Pair(item, before, result, reference))
        comparison.record(index, before=before, now=result.calls[-1].right)
    return [result]


async def _ask(subject: Subject, epoch: Epoch, item: Item, question: Question, *, before: bool) -> Result:
    model, trials, level = subject.model, subject.client.trials, subject.model.reference.level(item.family.name)
    if level is None:
        recorded = Recorded("paired", float(before), float(before), epoch.began)
        return await trials.against_baseline(model, item, question, float(before), recorded)
    if epoch.is_repeat:
        return await trials.ask(model, item.family, item.level, question, item.allowance)
    wording = item.wording if level.wordings else None
    recorded = Recorded("again", level.count(wording).accuracy, _expected(subject, level, wording), epoch.began)
    if item.is_paired:
        recorded = recorded._replace(
            kind="suspect" if level.probe in epoch.suspects else "paired", before=float(before)
        )
    return await trials.against_baseline(model, item, question, level.control(wording), recorded)


def _drop(epoch: Epoch, index: int, why: str, *, is_owed: bool = False, is_outage: bool = False) -> None:
    assert epoch.comparison is not None
    family = epoch.items[index].family.name
    epoch.problems[family] = why.rstrip(".")
    epoch.unanswered[family] += 1
    epoch.comparison.drop(index, is_owed=is_owed, is_outage=is_outage)


def _count(subject: Subject, result: Result) -> None:
    subject.server.answered(result.family.name, result.calls[-1])
    subject.server.covered |= result.calls[-1].covered


def _note(subject: Subject, level: BaselineLevel, wording: int | None, result: Result, *, is_fresh: bool) -> None:
    """A fallen server's answers must not become what is expected."""
    reference, right = subject.model.reference, result.calls[-1].right
    if wording is not None:
        reference.wordings.record(level, wording, right=right)
    if not (is_fresh and (result.task or subject.server.fallen)):
        reference.history.add(level, wording, right=right, is_paired=not is_fresh)


def _expected(subject: Subject, level: BaselineLevel, wording: int | None) -> float:
    if subject.client.baselines.family(level.probe).needs_tasks:
        # The same few come up for ever, so their own luck never washes out.
        return floor(level, len(subject.model.reference.tasks))
    return subject.model.reference.history.expected(level, wording)
