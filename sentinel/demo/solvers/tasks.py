"""Knows a few capitals, so that a tasks file can be tried on the simulated model."""

import re

from sentinel.core.chat import Prompt, Reply
from sentinel.demo.mind import Mind, Solver
from sentinel.demo.solvers.rewording import plain_text

CAPITALS = {
    "Australia": "Canberra",
    "Canada": "Ottawa",
    "Egypt": "Cairo",
    "France": "Paris",
    "Germany": "Berlin",
    "Italy": "Rome",
    "Japan": "Tokyo",
    "Kenya": "Nairobi",
    "Norway": "Oslo",
    "Peru": "Lima",
    "Portugal": "Lisbon",
    "Spain": "Madrid",
}
_QUESTION = re.compile(r"What is the capital of (\w+)\?((?:\n+\(?[A-Z][.)] \w+)*)\s*")


def _solve(prompt: Prompt, mind: Mind) -> Reply | None:
    text, reworded = plain_text(prompt)
    asked = _QUESTION.fullmatch(text)
    if asked is None or asked[1] not in CAPITALS:
        return None
    city = CAPITALS[asked[1]]
    letters = {option: letter for letter, option in re.findall(r"([A-Z])[.)] (\w+)", asked[2])}
    mind = mind.facing(prompt, text)
    if "tasks" in mind.faults or ("perturbation" in mind.faults and reworded) or mind.slips("tasks"):
        city = mind.rng.choice([other for other in letters or CAPITALS.values() if other != city] or ["unknown"])
    return Reply(f"The answer is {letters.get(city, city)}.")


SOLVER = Solver("tasks", {"tasks": "names the wrong capital"}, _solve)
