"""Several questions in one request, for a model whose cost is the thinking that every request sets off."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sentinel.core.chat import Reply
from sentinel.core.task import Expected
from sentinel.probes.grading import grade, visible_text
from sentinel.probes.trial import Grade, Question, question

_LINE = re.compile(r"^[\W_]{0,8}(?:Answer|Question) (\d{1,2})[*_ ]{0,3}:[*_]{0,2}(.+)$", re.MULTILINE | re.IGNORECASE)


def sheet_of(questions: Sequence[Question]) -> Question:
    """Of questions that are one user's message each. It is graded by its last answer alone; `grades` has them all."""
    asked = "\n\n".join(f"Question {at}:\n{it.prompt.last_user_text}" for at, it in enumerate(questions, 1))
    form = "\n".join(f"Answer {at}: ..." for at in range(1, len(questions) + 1))
    text = f"These questions have nothing to do with each other.\n\n{asked}\n\nEnd your reply with these lines:\n{form}"
    expected = Expected("text", "; ".join(it.expected.value for it in questions))
    whole = question(text, expected, max_tokens=sum(it.prompt.max_tokens or 0 for it in questions))
    return replace(whole, judge=lambda reply: grade(questions[-1].expected, _part(reply, len(questions)) or reply))


def grades(questions: Sequence[Question], reply: Reply) -> list[Grade] | None:
    """None unless the reply has a line for each."""
    parts = [_part(reply, at) for at in range(1, len(questions) + 1)]
    found = [grade(it.expected, part) for it, part in zip(questions, parts, strict=True) if part]
    return found if len(found) == len(questions) else None


def _part(reply: Reply, number: int) -> Reply | None:
    lines = [text for at, text in _LINE.findall(visible_text(reply)) if int(at) == number]
    return Reply(f"Answer: {lines[-1]}") if lines and reply.finish != "length" else None
