"""A shaped probe: each part of the request holds a fact, and the facts are asked back in the shape's form of reply."""

import json
from dataclasses import replace
from functools import partial
from itertools import islice
from random import Random
from typing import Any, get_args

from sentinel.core.chat import Form, Prompt, Tool
from sentinel.core.shape import OVER, Shape
from sentinel.core.task import Expected
from sentinel.probes import invented
from sentinel.probes.fitting import prompt_tokens
from sentinel.probes.shapes import conversation
from sentinel.probes.shapes.judging import Wanted, judge
from sentinel.probes.shapes.picture import COLOURS, picture
from sentinel.probes.trial import Question, Scene

TEMPERATURE = 0.7
SAVE_ONE, SAVE_ALL, CLOSE = "save_code", "save_all", "close_ticket"
_STOP = "\nObservation:"
"""No reply should meet it, but a server must still hold back and release each line break."""
_SCRIPTS = {
    "emoji": ("🦊", "🦉", "🐙", "🦋", "🦒", "🥑", "🧭", "🦩"),
    "cjk": ("鹦鹉", "螃蟹", "蝴蝶", "骆驼", "葡萄", "鳄鱼"),
    "non_latin": ("ёжик", "щука", "ψάρι", "बिल्ली", "แมว"),
}
"""Most of these take several tokens for one character."""
_VERBS = "find", "cancel", "print", "share", "renew", "archive", "count", "move"
_NOUNS = "order", "invoice", "booking", "parcel", "account", "meeting", "contact", "refund"
_OTHER_TOOLS = [(verb, f"{age}{noun}") for age in ("", "old_") for noun in _NOUNS for verb in _VERBS]
_TEXT: dict[str, Any] = {"type": "string"}
_VERBATIM = '    if a < b:\n        say("C:\\{}")\n'
"""Code, as an agent's edits have: indented, with a sign of markup, quotes, a backslash and a last line break."""
_TOOL_TOKENS = 30
"""About the fewest that any server counts for one."""
_LINE_TOKENS = conversation.SENTENCE_TOKENS + 1.5


def _object(**properties: object) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}


_NESTED: dict[str, dict[str, Any]] = {
    "floor": {"type": "integer"},
    "urgent": {"type": "boolean"},
    "shift": {"type": "string", "enum": ["day", "night"]},
    "room": _TEXT,
    "tags": {"type": "array", "items": _TEXT},
    "owner": _object(name=_TEXT, phone={"anyOf": [_TEXT, {"type": "null"}]}),
}


def _nested(rng: Random) -> dict[str, Any]:
    """Values that parsers get wrong: digits that are text, a list, an inner object and a null."""
    return {
        "floor": rng.randint(2, 40),
        "urgent": rng.random() < 0.5,
        "shift": rng.choice(("day", "night")),
        "room": str(rng.randint(100, 999)),
        "tags": invented.things(rng, 2),
        "owner": {"name": invented.places(rng, 1)[0], "phone": None},
    }


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _codes(rng: Random, shape: Shape, count: int) -> list[str]:
    numbers = rng.sample(range(10_000, 100_000), count)
    marks = [rng.choice(choices) for script, choices in _SCRIPTS.items() if script in shape.features]
    return [f"{number}{''.join(marks[at::count])}" for at, number in enumerate(numbers)]


def _ask(shape: Shape, singles: list[str], together: list[str], wanted: Wanted) -> str:
    """The first line says all that is to be done. The `singles` get a call each."""
    codes = f"the code{'s' * (len(together) > 1)} of {_listed(together)}" if together else ""
    if wanted.calls:
        steps = [f"Make {len(wanted.calls)} tool calls in one reply."] * (len(wanted.calls) > 1)
        steps += [f"Call {SAVE_ONE} with the code of {who}." for who in singles]
        steps += [f"Call {SAVE_ALL} with {codes}."] * bool(together) + [f"Call {CLOSE}."] * (CLOSE in wanted.calls)
        steps += ["Say a few words first."] * ("preamble" in shape.features)
    else:
        steps = [f"In the notes above, what {'are' if together[1:] else 'is'} {codes}?"]
        steps += ["Answer in JSON."] * (wanted.keys is not None) + ["Call no tool."] * bool(shape.tools)
    steps += ["Copy each code whole, with its signs."] * bool(wanted.codes and shape.features & _SCRIPTS.keys())
    steps += ["Also name all the colours that you see."] * bool(wanted.colours)
    steps += [f"Set these fields exactly: {json.dumps(wanted.fixed)}."] * bool(wanted.fixed)
    steps += ["Fill in the desk as the tool describes it."] * bool("described" in shape.features and wanted.codes)
    if not wanted.passage:
        return " ".join(steps)
    steps.append(f"Then copy all {len(wanted.passage)} lines of the passage, word for word.")
    lines = (f"{number}. {sentence}" for number, sentence in enumerate(wanted.passage, 1))
    return "\n".join([" ".join(steps), "Passage:", *lines, "End of the passage."])


def _tools(shape: Shape, calls: list[str], schema: dict[str, Any]) -> tuple[Tool, ...]:
    offered = (
        Tool(conversation.READ, "Read one page of the notes.", _object(page={"type": "integer"})),
        Tool(SAVE_ONE, "Save one person's code.", _object(person=_TEXT, code=_TEXT)),
        Tool(SAVE_ALL, "Save each person's code, under their name.", schema),
        Tool(CLOSE, "Close the ticket.", _object()),
    )
    own = [it for it in offered if it.name in calls or (it.name == conversation.READ and "results" in shape.features)]
    others = (Tool(f"{verb}_{noun}", f"{verb.title()} one {noun}.", _object(id=_TEXT)) for verb, noun in _OTHER_TOOLS)
    return (*islice(others, max(shape.tools - len(own), 0)), *own)


def shaped(shape: Shape, rng: Random) -> Question:
    has, parts = shape.features, conversation.layout(shape)
    closes = int("no_arguments" in has)
    saves, reports = shape.calls - closes, shape.calls != 1 or not closes
    places = conversation.places(shape, parts, max(saves, 1)) * reports
    people, codes = invented.people(rng, len(places)), _codes(rng, shape, len(places))
    for (part, depth), who, code in zip(places, people, codes, strict=True):
        part.facts.append((depth, f"The code of {who} is {code}."))
    colours = rng.sample([*COLOURS], 2 * shape.images)
    passage = conversation.sentences(rng, round(OVER * shape.output / _LINE_TOKENS)) * reports
    fixed = _nested(rng) if "nested" in has and reports else {}
    fixed |= {"snippet": _VERBATIM.format(*invented.things(rng, 1))} if "verbatim" in has and reports else {}
    extras = dict.fromkeys(["colours"] * bool(colours) + ["passage"] * bool(passage), _TEXT)
    extras |= {name: _NESTED.get(name, _TEXT) for name in fixed}
    if "described" in has and reports:
        codes.append(str(rng.randrange(10_000, 100_000)))
        extras["desk"] = _object(number={**_TEXT, "description": f"Always {codes[-1]}."})
    # The last call takes whatever is left.
    alone = saves if len(people) == saves and not extras else max(saves - 1, 0)
    singles, together = people[:alone], people[alone:]
    calls = [SAVE_ONE] * alone + [SAVE_ALL] * (saves - alone) + [CLOSE] * closes
    schema = _object(**dict.fromkeys(together, _TEXT), **extras)
    tools = _tools(shape, calls, schema)
    keys = {it.name: {*it.parameters["properties"]} for it in tools} if calls else {} if "json" in has else None
    keys = {"": {*schema["properties"]}} if "schema" in has else keys
    wanted = Wanted(codes, colours * reports, passage, calls, keys, fixed, "cached" in has)
    ask, is_forced = _ask(shape, singles, together, wanted), has & {"required", "named"}
    prompt = Prompt(
        conversation.written(parts, (), ask),
        tools=tools,
        wants_json=bool(has & {"schema", "json"}),
        json_schema=schema if "schema" in has else None,
        max_tokens=96 + 32 * len(codes) + 48 * len(calls) + 128 * bool(fixed) + round(1.6 * shape.output),
        temperature=TEMPERATURE if "sampled" in has else 0.0,
        logprobs=int("logprobs" in has),
        stream="stream" in has,
        stop=(_STOP,) * ("stop" in has),
        tool_choice="required" if is_forced else "none" if "no_calls" in has else "auto",
        forced_tool=calls[0] if "named" in has else "",
        images=tuple(map(picture, colours[::2], colours[1::2])),
        forms=frozenset(form for form in get_args(Form) if form in has),
    )
    room = OVER * shape.context - prompt_tokens(replace(prompt, tools=()), Scene()) - _TOOL_TOKENS * len(tools)
    if filler := conversation.sentences(rng, max(round(room / conversation.SENTENCE_TOKENS), 0)):
        prompt = replace(prompt, messages=conversation.written(parts, filler, ask))
    expected = Expected("text", wanted.summary or f"a call to {CLOSE}")
    return Question(prompt, expected, judge=partial(judge, wanted), is_repeated=wanted.is_cached, shape=shape)
