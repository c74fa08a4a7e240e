"""Follows a chain of facts about people."""

import re

from sentinel.core.chat import Prompt, Reply
from sentinel.demo.mind import Mind, Solver

_WHO, _WHOM, _ROLE = r"(?P<who>[A-Z][a-z]+)", r"(?P<whom>[A-Z][a-z]+)", r"(?P<role>[a-z]+)"
_FACTS = (
    re.compile(rf"The {_ROLE} of {_WHO} is {_WHOM}\."),
    re.compile(rf"{_WHO}'s {_ROLE} is {_WHOM}\."),
    re.compile(rf"{_WHOM} is the {_ROLE} of {_WHO}\."),
)
_QUESTION = re.compile(rf"(?:Who is|Going by these facts, who is|What is the name of) ((?:the [a-z]+ of )+){_WHO}\?")


def _read(lines: list[str]) -> dict[tuple[str, str], str]:
    """The facts by role and person; none unless every line is one."""
    facts = {}
    for line in lines:
        fact = next(filter(None, (pattern.fullmatch(line) for pattern in _FACTS)), None)
        if fact is None:
            return {}
        facts[fact["role"], fact["who"]] = fact["whom"]
    return facts


def _solve(prompt: Prompt, mind: Mind) -> Reply | None:
    body, _, last = prompt.last_user_text.rpartition("\n\n")
    asked = _QUESTION.fullmatch(last)
    if asked is None or not (facts := _read(body.splitlines())):
        return None
    roles, person = asked[1].split()[1::3], asked["who"]
    for role in reversed(roles):
        if (role, person) not in facts:
            return Reply("The facts do not say.")
        person = facts[role, person]
    if ("composition" in mind.faults and len(roles) > 1) or mind.slips("composition", mind.reach("hops", len(roles))):
        others = [whom for (role, _), whom in facts.items() if role == roles[0] and whom != person]
        person = mind.rng.choice(others or ["nobody"])
    return Reply(f"The answer is {person}.")


SOLVER = Solver("composition", {"composition": "answers each hop rightly and the whole chain wrongly"}, _solve)
