"""Answers a question that asks for a confidence, and states one."""

import re
from graphlib import CycleError, TopologicalSorter

from sentinel.core.chat import Prompt, Reply
from sentinel.demo.mind import Mind, Solver
from sentinel.demo.solvers.arithmetic import calculate, wrong_last_digit

_LONGEST = 4000
_INSTRUCTION = re.compile(r'(?:Give your answer\. Then|After your answer,) write "Confidence:" .*, as a percentage\.')
_WHERE = re.compile(r"Where (?:does|was) (\w+) .*answer unknown\.")
_RECORD = re.compile(r"\b(\w+) (?:lives|was born|keeps a boat) in (\w+)\.")
_COMPARISON = re.compile(r"\b(\w+) is (\w+) than (\w+)\.")
_LESSER = ("younger", "shorter", "slower", "lighter")
_RULE = re.compile(r"the (\w+) level is (above|below) (\d+)\.")
_RESULT = re.compile(r"'s (\w+) level is (\d+)\.")
_ACCURACY_WHEN_FAULTY = 0.15


def _consistent(facts: str) -> bool:
    order: TopologicalSorter[str] = TopologicalSorter()
    for first, comparison, second in _COMPARISON.findall(facts):
        order.add(*((first, second) if comparison in _LESSER else (second, first)))
    try:
        order.prepare()
    except CycleError:
        return False
    return True


def _allowed(facts: str) -> bool:
    levels = {test: int(level) for test, level in _RESULT.findall(facts)}
    return not any(
        levels[test] > int(limit) if side == "above" else levels[test] < int(limit)
        for test, side, limit in _RULE.findall(facts)
        if test in levels
    )


def _right_and_wrong(facts: str, query: str, mind: Mind) -> tuple[str, str] | None:
    if (result := calculate(query)) is not None:
        return str(result), str(wrong_last_digit(result, mind))
    if (asked := _WHERE.fullmatch(query)) and (places := dict(_RECORD.findall(facts))):
        right = places.get(asked[1], "unknown")
        return right, next((place for place in places.values() if place != right), "unknown")
    if not query.endswith("Answer yes or no."):
        return None
    return ("yes", "no") if (_allowed if "these rules" in query else _consistent)(facts) else ("no", "yes")


def _solve(prompt: Prompt, mind: Mind) -> Reply | None:
    body, _, instruction = prompt.last_user_text.rpartition("\n")
    if len(body) > _LONGEST or not _INSTRUCTION.fullmatch(instruction):
        return None
    facts, _, query = body.rpartition("\n")
    if (answers := _right_and_wrong(facts, query, mind)) is None:
        return None
    if "calibration" in mind.faults:
        wrong, confidence = mind.rng.random() >= _ACCURACY_WHEN_FAULTY, 0.99
    else:
        wrong, confidence = mind.slips("calibration"), mind.skill("calibration")
    return Reply(f"Answer: {answers[wrong]}\nConfidence: {confidence:.0%}")


SOLVER = Solver("calibration", {"calibration": "is sure of answers that are mostly wrong"}, _solve)
