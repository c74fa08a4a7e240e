"""Asks a failed question again, from its name or from the request that an example holds."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast, get_args
from urllib.parse import urlsplit

from sentinel.app.session import Session
from sentinel.baseline.names import QuestionName
from sentinel.client.endpoint import CallError
from sentinel.client.model import Model
from sentinel.client.results import Result
from sentinel.client.send import HaltedError
from sentinel.core.chat import Prompt
from sentinel.core.errors import InputError
from sentinel.core.live import Target
from sentinel.core.observation import Example, Outcome
from sentinel.core.task import AnswerKind, Expected, Task
from sentinel.probes.lookup import family_named
from sentinel.probes.trial import Family, Question, UnsuitableError
from sentinel.report.evidence import Asked
from sentinel.wire.catalogue import DIALECTS, recognise
from sentinel.wire.codec import parse_request
from sentinel.wire.dialect import UnreadableError


@dataclass(frozen=True, slots=True)
class Repeat:
    family: Family
    level: str
    question: Question
    allowance: int
    dialect: str
    sent: Prompt | None = None
    """The request as it first went out, if that is known."""


def from_name(written: str, tasks: Sequence[Task]) -> Repeat:
    """Raises ValueError."""
    name = QuestionName.parse(written)
    family, question = name.build(tasks)
    return Repeat(family, name.level, question, name.allowance, name.dialect)


def from_example(example: Example, tasks: Sequence[Task]) -> Repeat:
    """Raises ValueError. The example's command is only read, and never run."""
    dialect, sent = _request(example.curl)
    family = family_named(example.probe)
    if example.name:
        try:
            return replace(from_name(example.name, tasks), sent=sent)
        except ValueError:
            if not (family and sent):
                raise
    if not (family and sent):
        raise ValueError("the event doesn't hold its request")
    is_graded = example.kind in get_args(AnswerKind)
    expected = Expected(cast(AnswerKind, example.kind) if is_graded else "text", example.expected, example.options)
    return Repeat(
        family, example.level, Question(sent, expected, graded=is_graded), sent.max_tokens or 256, dialect, sent
    )


def _request(curl: str) -> tuple[str, Prompt | None]:
    try:
        words = shlex.split(curl)
        dialect = recognise(urlsplit(words[words.index("-g") + 1]).path)
        return (dialect.name, parse_request(dialect, words[2].encode())) if dialect else ("", None)
    except (ValueError, IndexError, UnreadableError):
        return "", None


async def ask_again(session: Session, model: Model, repeat: Repeat) -> Asked:
    """Raises InputError if the endpoint gives no answer, since that says nothing of the model."""
    result = Result(_target(model, repeat), repeat.family, 0, repeat.level)
    try:
        call = await session.caller.ask(repeat.question, model, result, repeat.allowance, strict=True)
    except UnsuitableError as error:
        question = repeat.question
        shown = Example(0, repeat.family.name, repeat.level, question.prompt.last_user_text, question.expected.value)
        return Asked(replace(shown, note=f"It got no reply, since {error}."), Outcome.WRONG if result.calls else None)
    except (CallError, HaltedError) as error:
        result.error = error if isinstance(error, CallError) else None
        raise InputError(session.settings.upstream.url, result.problem or str(error)) from None
    outcome, note = call.grade.outcome, call.grade.fault
    if outcome is Outcome.WRONG and not note:
        note = f"Its answer was read as {call.grade.given}."
    if outcome is Outcome.TRUNCATED:
        note = f"No answer within {repeat.allowance} tokens."
        if call.reply and call.reply.reasoning:
            note += " If the baseline was recorded with reasoning turned down, pass it as --baseline."
    return Asked(session.caller.example(call, note), outcome if repeat.question.graded else None)


def _target(model: Model, repeat: Repeat) -> Target:
    target = model.baseline_target
    if target.dialect != repeat.dialect:
        target = Target(model.name, repeat.dialect, DIALECTS[repeat.dialect].route)
    return replace(target, reasoning=repeat.sent.reasoning) if repeat.sent else target
