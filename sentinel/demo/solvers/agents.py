"""Follows where a thing is, and where each person in a story believes it is."""

import re

from sentinel.core.chat import Prompt, Reply
from sentinel.demo.mind import Mind, Solver

_LONGEST = 8000
_NAME = re.compile(r"[A-Z][a-z]+")
_STEP = re.compile(r"^[0-9]+\. (.* (?:in|to) the ([a-z]+).*)$", re.MULTILINE)
_QUESTION = re.compile(r"(?:At the end|Just after step ([0-9]{1,3})), where (.+)\? Name only the place\.")


def _last_place(steps: list[tuple[str, str]], holders: list[str]) -> str:
    """Where the thing is, where one person believes it is, or where one thinks that another does."""
    for text, place in reversed(steps):
        present, spoken = _NAME.findall(text), "private" in text
        if spoken and len(holders) == 1:
            present = present[1:]
        if set(holders) <= set(present) and (holders or not spoken):
            return place
    return "unknown"


def _solve(prompt: Prompt, mind: Mind) -> Reply | None:
    story, _, last = prompt.last_user_text.rpartition("\n\n")
    if (
        len(story) > _LONGEST
        or not story.startswith("Each person believes")
        or not (asked := _QUESTION.fullmatch(last))
    ):
        return None
    steps = _STEP.findall(story)[: int(asked[1]) if asked[1] else None]
    place = _last_place(steps, [] if "agents" in mind.faults else _NAME.findall(asked[2]))
    if mind.slips("agents"):
        place = mind.rng.choice([other for _, other in steps if other != place] or ["garden"])
    return Reply(f"The answer is the {place}.")


SOLVER = Solver("agents", {"agents": "assumes that everyone knows what is really so"}, _solve)
