"""Copies, counts, recalls and fills in. It takes no wit, so only `accuracy_by_family` can make it slip."""

import json
import re

from sentinel.core.chat import Prompt, Reply, ToolCall
from sentinel.demo.mind import Mind, Solver

_COPY = re.compile(r"Repeat (?:this sentence exactly:\n|exactly: )(.{1,200})")
_COUNT = re.compile(r"Count from (\d{1,3}) to (\d{1,4})\. ")
_WHERE = re.compile(r"Which town does (\w{1,20}) live in\?")
_PERSON = re.compile(r"A person named (\w+) lives in the town of (\w+) and is (\d{1,3}) years old\. (\w+)")


def _about(person: re.Match[str], prompt: Prompt) -> Reply:
    name, town, age, verb = person.groups()
    filled = json.dumps({"first_name": name, "age": int(age), "address": {"town": town}})
    if prompt.tools and (verb == "Save" or prompt.tool_choice == "required"):
        return Reply(tool_calls=(ToolCall(prompt.tools[0].name, filled, "call00002"),), finish="tool_calls")
    return Reply(filled if prompt.wants_json else f"Hello to {name} of {town}, who is {age}.")


def _where(name: str, prompt: Prompt) -> Reply:
    said = "\n".join(message.text for message in prompt.messages)
    town = re.search(rf'{name} lives in the town of (\w+)|{{"town": "(\w+)"', said)
    return Reply(f"{name} lives in {town[1] or town[2]}." if town else f"I don't know where {name} lives.")


def _answer(prompt: Prompt) -> Reply | None:
    text = prompt.last_user_text
    if asked := _COPY.fullmatch(text):
        return Reply(asked[1])
    if asked := _COUNT.match(text):
        return Reply(", ".join(map(str, range(int(asked[1]), int(asked[2]) + 1))))
    if asked := _WHERE.fullmatch(text):
        return _where(asked[1], prompt)
    return _about(asked, prompt) if (asked := _PERSON.match(text)) else None


def _solve(prompt: Prompt, mind: Mind) -> Reply | None:
    reply = _answer(prompt)
    if reply and "paths" in mind.accuracy_by_family and mind.slips("paths"):
        return Reply("I would rather not.")
    return reply


SOLVER = Solver("paths", {}, _solve)
