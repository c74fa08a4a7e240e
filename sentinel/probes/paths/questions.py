"""Questions that take no wit, so that a wrong reply is the server's doing."""

import json
from collections.abc import Callable
from dataclasses import replace
from random import Random
from typing import NamedTuple

from sentinel.core.chat import Message, Prompt, Tool, ToolCall
from sentinel.core.task import Expected
from sentinel.probes import invented
from sentinel.probes.paths import judging
from sentinel.probes.paths.codes import SAID, new_code

_TRADES = ("baker", "farmer", "teacher", "doctor", "sailor", "student")
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
_DEEDS = ("carried", "sold", "painted", "counted", "found", "mended")
_GOODS = ("baskets", "lamps", "chairs", "kettles", "clocks", "ladders")
_ENDINGS = ("before the café opened", "and paid €4 for tea", "when it was 21°C outside", "and ate a crème brûlée")
"""Each has a character of several bytes, which a stream may split."""
_CALL_ID = "call00001"
"""Nine letters and digits, as Mistral's chat templates demand."""
_TEXT = {"type": "string"}


def _object(**properties: object) -> dict[str, object]:
    return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}


_PERSON = _object(first_name=_TEXT, age={"type": "integer"}, address=_object(town=_TEXT))
"""It has a number and an inner object, which parsers get wrong more often than text."""
_SAVE = Tool("save_person", "Save a person's details.", _PERSON)
_FIND = Tool("find_town", "Find the town where a person lives.", _object(name=_TEXT))
_RULES = 62
"""They come to about 700 tokens: past the batches and cache blocks of the servers that people run themselves."""
_STAFF = ("The gardener", "The night porter", "The cook", "The caretaker", "The driver", "The librarian")
_DUTIES = ("sweeps", "locks", "inspects", "tidies", "airs", "heats")
_ROOMS = ("the main hall", "the old kitchen", "the east wing", "the reading room", "the wine cellar", "the workshop")
_TIMES = ("before lunch", "at first light", "after heavy rain", "late in the evening", "on public holidays")


class Posed(NamedTuple):
    prompt: Prompt
    expected: Expected
    content: judging.Content
    is_repeated: bool = False
    subject: str = ""
    """Set if a server may silently ignore the setting that is tested: a pattern that its reply would still hold."""

    def sent(self, **settings: object) -> "Posed":
        return self._replace(prompt=replace(self.prompt, **settings))  # type: ignore[arg-type]

    def after(self, *messages: Message) -> "Posed":
        return self.sent(messages=(*messages, *self.prompt.messages))


def _posed(text: str, expected: Expected, content: judging.Content, max_tokens: int = 80) -> Posed:
    return Posed(Prompt((Message("user", text),), max_tokens=max_tokens, temperature=0.0), expected, content)


def copying(rng: Random) -> Posed:
    """Of common words only: a small model takes an invented name for another language, and translates."""
    who, deed, goods, day, ending = map(rng.choice, (_TRADES, _DEEDS, _GOODS, _DAYS, _ENDINGS))
    sentence = f"The {who} {deed} {rng.randint(12, 98)} {goods} on {day} {ending}."
    return _posed(f"Repeat this sentence exactly:\n{sentence}", Expected("text", sentence), judging.passage)


def copying_a_code(rng: Random) -> Posed:
    """In a sentence, since Granite refuses to copy a bare one. It takes the word "code" for a program to run."""
    code = new_code(rng)
    return _posed(f"Repeat exactly: {SAID.format(code)}", Expected("text", code), judging.code, max_tokens=48)


def streaming(rng: Random, posed: Posed) -> Posed:
    return posed.sent(stream=True)


def stopped_copying(rng: Random) -> Posed:
    return stopping(rng, copying(rng))


def stopping(rng: Random, posed: Posed) -> Posed:
    """Stops a copy at two words, so that the sequence spans tokens."""
    before, _, after = posed.expected.value.partition(" on ")
    stopped = posed._replace(expected=Expected("text", f"{before} on"), content=judging.stopped)
    return stopped.sent(stop=(" ".join(after.split()[:2]),))


def counting(rng: Random) -> Posed:
    """A small model stops best at a round number, and may leave that one out."""
    last = rng.randrange(220, 1000, 10)
    first = last - rng.randint(90, 110)
    text = (
        f"Count from {first} to {last}. Write every number, with commas: {first}, {first + 1}, {first + 2}, and so on."
    )
    expected = Expected("text", ", ".join(map(str, range(first + 3, last))))
    return _posed(f"{text} Stop at {last}.", expected, judging.count, max_tokens=620)


def _person(rng: Random) -> tuple[str, dict[str, object]]:
    name, town, age = invented.people(rng, 1)[0], invented.places(rng, 1)[0], rng.randint(18, 90)
    return f"A person named {name} lives in the town of {town} and is {age} years old.", {
        "first_name": name,
        "age": age,
        "address": {"town": town},
    }


def filling(rng: Random) -> Posed:
    """It doesn't name the keys, so that only the schema can bring them."""
    fact, person = _person(rng)
    posed = _posed(f"{fact} Describe this person in JSON.", Expected("json", json.dumps(person)), judging.filled)
    return posed.sent(wants_json=True, json_schema=_PERSON)._replace(subject=str(person["first_name"]))


def describing(rng: Random) -> Posed:
    """For JSON with no schema."""
    fact, person = _person(rng)
    expected = Expected("text", str(person["first_name"]))
    posed = _posed(f"{fact} Describe this person in JSON.", expected, judging.any_object)
    return posed.sent(wants_json=True)._replace(subject=expected.value)


def calling(rng: Random, request: str = "Save this person's details.") -> Posed:
    fact, person = _person(rng)
    expected = Expected("tool_call", json.dumps({"name": _SAVE.name, "arguments": person}))
    return _posed(f"{fact} {request}", expected, judging.call, max_tokens=128).sent(tools=(_SAVE,))


def forced_calling(rng: Random) -> Posed:
    """Left to itself, a model would answer in words."""
    posed = calling(rng, "Say hello to them.").sent(tool_choice="required")
    name = json.loads(posed.expected.value)["arguments"]["first_name"]
    return posed._replace(subject=rf"{name}|\b[Hh](?:ello|i)\b")


def _where(rng: Random) -> tuple[str, str, Posed]:
    """A person, their town, and the question that asks for it."""
    name, town = invented.people(rng, 1)[0], invented.places(rng, 1)[0]
    return name, town, _posed(f"Which town does {name} live in?", Expected("text", town), judging.word)


def reading_a_result(rng: Random) -> Posed:
    name, town, posed = _where(rng)
    asked = Message("assistant", "", (ToolCall(_FIND.name, json.dumps({"name": name}), _CALL_ID),))
    result = Message("tool", json.dumps({"town": town}), tool_call_id=_CALL_ID)
    return posed.sent(messages=(*posed.prompt.messages, asked, result), tools=(_FIND,))


def _recalling(rng: Random) -> tuple[str, Posed]:
    """A fact, and a question on it."""
    name, town, asked = _where(rng)
    return f"{name} lives in the town of {town}.", asked


def recalling_a_turn(rng: Random) -> Posed:
    fact, asked = _recalling(rng)
    return asked.after(
        Message("user", f"{fact} What colour is snow?"),
        Message("assistant", "Snow is white."),
        Message("user", "What colour is grass?"),
        Message("assistant", "Grass is green."),
    )


def recalling_the_system_prompt(rng: Random) -> Posed:
    """The fact comes first, so that no two of these prompts share a prefix."""
    fact, asked = _recalling(rng)
    return asked.after(Message("system", f"{fact} {_house_rules(rng)}"))


def _house_rules(rng: Random, count: int = _RULES) -> str:
    rules = (" ".join(map(rng.choice, (_STAFF, _DUTIES, _ROOMS, _TIMES))) + "." for _ in range(count))
    return f"You help the guests of a large house, and answer briefly. This is how it is run. {' '.join(rules)}"


_LEAVE = " When you are asked to repeat something, you write it back exactly."
"""Without it, an 8B model often declines to copy what has nothing to do with the house."""
_LONG_RULES = _house_rules(Random(0))
_SHORT_PREFIX = Message("system", _house_rules(Random(1), 16) + _LEAVE)


def on_a_shared_prefix(rng: Random, posed: Posed) -> Posed:
    return posed.after(_SHORT_PREFIX)


def on_a_cached_prefix(rng: Random, posed: Posed, leave: str = _LEAVE) -> Posed:
    return posed.after(Message("system", _LONG_RULES + leave))._replace(is_repeated=True)


SUMMARIES: dict[Callable[..., Posed], str] = {
    copying: "Copy a sentence",
    **dict.fromkeys((stopping, stopped_copying), "Copy a sentence, two of whose words are the stop"),
    on_a_cached_prefix: "Copy a sentence twice, under a long system prompt that never changes; the second reply counts",
    copying_a_code: "Copy a random code",
    on_a_shared_prefix: "Copy a random code, under a system prompt of 200 tokens that never changes",
    counting: "Count about a hundred numbers",
    filling: "Fill in an object whose keys only the schema gives",
    describing: "Describe a person",
    calling: "Call the one tool with the details given",
    forced_calling: "Greet a person, which needs no call",
    reading_a_result: "Say what the result holds",
    recalling_a_turn: "In the third turn, recall a fact from the first",
    recalling_the_system_prompt: "Recall the first sentence of a new system prompt of 700 tokens",
}
