"""Gives back planted codes, an image's colours and a passage, in the form that the request asks for."""

import base64
import json
import re
import zlib
from typing import Any

from sentinel.core.chat import Prompt, Reply, ToolCall
from sentinel.demo.manner import effort_asked
from sentinel.demo.mind import Mind, Solver

_NAMES = r"([A-Z][a-z]{5}(?:(?:, | and )[A-Z][a-z]{5}){0,30})"
_ASKED = re.compile(rf"In the notes above, what (?:is|are) the codes? of {_NAMES}\?")
_CALL = re.compile(rf"Call (save_code|save_all|close_ticket)(?: with the codes? of {_NAMES})?\.")
_FACT = re.compile(r"The code of ([A-Z][a-z]{5}) is (\d{5}[^ .]{0,20})\.")
_FIELDS = re.compile(r"Set these fields exactly: (\{.{1,400}\})\.")
_PASSAGE = re.compile(r"\nPassage:\n(.*)\nEnd of the passage\.", re.S)
_MULTIPLES = re.compile(r"How many whole numbers from 1 to (\d{1,4}) can be divided by 7 or by ([1-9]\d)\?")
_COLOURS = {
    (2, 0, 0): "red", (0, 1, 0): "green", (0, 0, 2): "blue", (2, 2, 0): "yellow", (0, 0, 0): "black",
    (2, 1, 0): "orange", (1, 0, 1): "purple", (2, 2, 2): "white",
}  # fmt: skip
_MAX_PIXELS = 4096


def _colours(url: str) -> list[str]:
    """Those in the first row of a PNG file that has three bytes a pixel and no filter."""
    try:
        file = base64.b64decode(url.partition(",")[2])
        width = min(int.from_bytes(file[16:20]), _MAX_PIXELS)
        row = zlib.decompressobj().decompress(file.partition(b"IDAT")[2], 1 + 3 * width)[1:]
    except (ValueError, zlib.error):
        return []
    pixels = (tuple(round(value / 128) for value in row[at : at + 3]) for at in range(0, len(row), 3))
    return [_COLOURS[pixel] for pixel in dict.fromkeys(pixels) if pixel in _COLOURS]


def _extras(prompt: Prompt) -> dict[str, Any]:
    text, extras = prompt.last_user_text, dict[str, Any]()
    if "name all the colours that you see" in text:
        extras["colours"] = ", ".join(it for url in prompt.images for it in _colours(url)) or "I see no image"
    if "Fill in the desk" in text:
        described = re.search(r"Always (\d{5})\.", " ".join(str(tool.parameters) for tool in prompt.tools))
        extras["desk"] = {"number": described[1] if described else "1"}
    if passage := _PASSAGE.search(text):
        extras["passage"] = passage[1]
    try:
        return extras | (json.loads(fields[1]) if (fields := _FIELDS.search(text)) else {})
    except ValueError:
        return extras


def _answer(prompt: Prompt) -> Reply | None:
    text = prompt.last_user_text
    asked = _ASKED.search(text) if "In the notes above" in text else None
    calls = _CALL.findall(text) if not asked and "Call " in text else []
    if not (asked or calls):
        return None
    known = dict(fact for message in prompt.messages for fact in _FACT.findall(message.text))

    def codes(names: str) -> dict[str, Any]:
        return {who: known.get(who, "unknown") for who in re.findall(r"[A-Z]\w+", names)}

    if asked:
        fields = codes(asked[1]) | _extras(prompt)
        said = "\n".join(f"{name}:{chr(10) if name == 'passage' else ' '}{value}" for name, value in fields.items())
        return Reply(json.dumps(fields, ensure_ascii=False) if prompt.wants_json else said)
    made = []
    for at, (tool, names) in enumerate(call for call in calls if any(it.name == call[0] for it in prompt.tools)):
        fields = {"person": names, "code": codes(names).get(names)} if tool == "save_code" else codes(names)
        fields |= _extras(prompt) if tool == "save_all" else {}
        made.append(ToolCall(tool, json.dumps(fields, ensure_ascii=False), f"call1000{at}"))
    if not made or prompt.tool_choice == "none":
        return Reply("I have no such tool.")
    return Reply("Saving them now." * ("Say a few words first." in text), tool_calls=tuple(made), finish="tool_calls")


def _count_multiples(asked: re.Match[str], prompt: Prompt) -> Reply:
    last, step = map(int, asked.groups())
    effort = effort_asked(prompt)
    thought = "I count each, and take away those that are in both. " * (8 if "high" in effort else 2)
    return Reply(str(sum(not (number % 7 and number % step) for number in range(1, last + 1))), thought)


def _solve(prompt: Prompt, mind: Mind) -> Reply | None:
    if asked := _MULTIPLES.fullmatch(prompt.last_user_text):
        return _count_multiples(asked, prompt)
    reply = _answer(prompt)
    if reply and "paths" in mind.accuracy_by_family and mind.slips("paths"):
        return Reply("I would rather not.")
    return reply


SOLVER = Solver("shapes", {}, _solve)
