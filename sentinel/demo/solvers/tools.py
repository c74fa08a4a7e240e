"""Matches a request to one of the tools on offer, and takes the arguments from the conversation."""

import json
import re
from collections.abc import Mapping

from sentinel.core.chat import Prompt, Reply, Tool, ToolCall
from sentinel.demo.mind import Mind, Solver

_LONGEST = 300
_SYNONYMS = {
    "aside": "reserve",
    "buy": "reorder",
    "throw": "scrap",
    "back": "refund",
    "collect": "charge",
    "limit": "cap",
    "suspend": "pause",
    "snooze": "mute",
    "capture": "trace",
}
_AMOUNT = re.compile(r"\b([0-9]{1,9}) (?:broken )?(units|euros|minutes)( more)?")
_TARGET = re.compile(r"\b(?:([A-Z][a-z]+)'s )?(depot|account|server)\b(?: ([A-Z][0-9]+))?")


def _arguments(prompt: Prompt, said: list[str]) -> Mapping[str, str | int] | None:
    target, amounts = _TARGET.search(said[0]), _AMOUNT.findall(" ".join(said))
    if target is None or not amounts:
        return None
    results = " ".join(message.text for message in prompt.messages if message.role == "tool")
    listed = re.search(rf'"owner": "{target[1]}", "id": "(\w+)"', results)
    amount = 0
    for number, _, more in amounts:
        amount = int(number) + (amount if more else 0)
    return {target[2]: listed[1] if listed else target[3], amounts[0][1]: amount}


def _fits(tool: Tool, request: str) -> bool:
    return set(tool.name.split("_")) <= {_SYNONYMS.get(word, word) for word in re.findall(r"[a-z]+", request.lower())}


def _solve(prompt: Prompt, mind: Mind) -> Reply | None:
    if not (prompt.tools and prompt.messages and prompt.messages[0].text.endswith("say so and call none.")):
        return None
    said = [message.text[:_LONGEST] for message in prompt.messages if message.role == "user"]
    if not said or (arguments := _arguments(prompt, said)) is None:
        return None
    tool = next((tool for tool in prompt.tools if _fits(tool, said[0])), None)
    if "tools" in mind.faults or mind.slips("tools"):
        tool = next((other for other in prompt.tools if other is not tool), None)
    if tool is None:
        return Reply("None of my tools does that.")
    return Reply(tool_calls=(ToolCall(tool.name, json.dumps(arguments), "call00002"),), finish="tool_calls")


SOLVER = Solver("tools", {"tools": "calls a look-alike of the tool that is needed"}, _solve)
