"""Looks a record up in an archive."""

import re

from sentinel.core.chat import Prompt, Reply
from sentinel.core.tokens import estimate_tokens
from sentinel.demo.mind import Mind, Solver

_WHO = r"(?P<who>[A-Z][a-z]+(?: [A-Z][a-z]+)?)"
_WHAT = r"(?P<what>[a-z]+ (?:code|number))"
_QUESTIONS = (
    re.compile(rf"According to the archive, what is the {_WHAT} of {_WHO}\?"),
    re.compile(rf"What is the {_WHAT} of {_WHO} in the archive above\?"),
    re.compile(rf"Use the archive to answer: what is {_WHO}'s {_WHAT}\?"),
)
_LOST = (0.3, 0.7)


def _solve(prompt: Prompt, mind: Mind) -> Reply | None:
    archive, _, last_line = prompt.last_user_text.rpartition("\n")
    asked = next(filter(None, (pattern.fullmatch(last_line) for pattern in _QUESTIONS)), None)
    if asked is None or len(last_line) > 200:
        return None
    who, what = asked["who"], asked["what"]
    # A record is a whole line, which users' quoted text never is.
    record = re.search(
        rf"^(?:The {what} of {who} is|{who} has the {what}|{who}'s {what} is) (\d{{1,9}})\.$", archive, re.MULTILINE
    )
    if record is None or ("context" in mind.faults and _LOST[0] < record.start(1) / len(archive) < _LOST[1]):
        return Reply(f"The archive does not give the {what} of {who}.")
    slips = mind.slips("context", mind.reach("context", estimate_tokens(archive)))
    value = int(record[1]) + (mind.rng.randint(1, 999) if slips else 0)
    return Reply(f"The {what} of {who} is {value}.")


SOLVER = Solver("context", {"context": "loses the middle of a long prompt"}, _solve)
