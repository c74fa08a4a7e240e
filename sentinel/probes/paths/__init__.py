"""Paths: the ways in which a request can go through a server, each of which can break by itself.

A path is a row of one table: an easy question, how it is sent, and which live requests go the same way. Each row
becomes a `Family`, so that baselines, the gate and the pages need nothing of their own for it.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from random import Random
from typing import NamedTuple

from sentinel.core.chat import Prompt, Reply
from sentinel.core.settings import DEFAULT_TEMPERATURES, Temperature
from sentinel.probes.paths import heeding, judging, questions
from sentinel.probes.paths.questions import Posed, streaming
from sentinel.probes.trial import Family, Path, Question, Scene, Trial, UnsuitableError, accuracy

PREFIX = "path_"
_LEVELS = _LENIENT, _STRICT = "lenient", "strict"
"""They ask the same, and a baseline takes the strictest that the server meets."""
_SAMPLED = re.compile(r"path_sampled_(default|[1-5]|[0-4]\.\d?[1-9])")
_LONG_SYSTEM_CHARACTERS, _LONG_OUTPUT_CHARACTERS = 2000, 1000

Send = Callable[[Random, Posed], Posed]


class _Row(NamedTuple):
    name: str
    how: str
    suspects: str
    is_taken: Callable[[Prompt, Reply], bool]
    pose: Callable[[Random], Posed] = questions.copying
    send: Send | None = None
    """Set if the question can also be asked without the path."""
    bases: tuple[str, ...] = ("plain",)
    is_costly: bool = False


def _with(**settings: object) -> Send:
    return lambda rng, posed: posed.sent(**settings)


def _has_long_system(prompt: Prompt, reply: Reply) -> bool:
    messages = prompt.messages
    return len(messages) > 1 and messages[0].role == "system" and len(messages[0].text) >= _LONG_SYSTEM_CHARACTERS


def _follows_a_result(prompt: Prompt, reply: Reply) -> bool:
    return len(prompt.messages) > 1 and prompt.messages[-1].role == "tool"


def _has_own_settings(prompt: Prompt, reply: Reply) -> bool:
    return bool(prompt.sampler) or prompt.temperature not in (None, 0, *DEFAULT_TEMPERATURES)


# fmt: off
_ROWS = (
    _Row("plain", "whole and greedy", "the chat template, its end token and the reasoning parser",
         lambda it, _: not it.stream, bases=()),
    _Row("stream", "streamed", "the detokeniser, and any gateway that handles streams",
         lambda it, _: it.stream, send=streaming),
    _Row("stop", "with a stop sequence", "the server's handling of stop sequences",
         lambda it, _: bool(it.stop) and not it.stream, send=questions.stopping),
    _Row("stop_stream", "with a stop sequence, streamed", "how a stream holds back the start of a stop sequence",
         lambda it, _: bool(it.stop) and it.stream, questions.stopped_copying, streaming, ("plain", "stream", "stop")),
    _Row("json", "with a JSON schema", "guided decoding and the reasoning parser",
         lambda it, _: it.json_schema is not None and not it.stream, questions.filling),
    _Row("json_stream", "with a JSON schema, streamed", "guided decoding and the reasoning parser, in streams",
         lambda it, _: it.wants_json and it.stream, questions.filling, streaming, ("plain", "stream", "json")),
    _Row("json_object", "for JSON with no schema", "guided decoding",
         lambda it, _: it.wants_json and it.json_schema is None, questions.describing, bases=("plain", "json")),
    _Row("later_turn", "as a later turn", "how the chat template writes earlier turns",
         lambda it, _: len(it.messages) > 2, questions.recalling_a_turn),
    _Row("tools", "with tools", "the tool-call parser and the chat template",
         lambda it, _: bool(it.tools) and not it.stream, questions.calling),
    _Row("tools_stream", "with tools, streamed", "the tool-call parser's streaming",
         lambda it, _: bool(it.tools) and it.stream, questions.calling, streaming, ("plain", "stream", "tools")),
    _Row("tools_forced", "with a tool call required", "the server's handling of tool_choice, and its tool-call parser",
         lambda it, _: it.tool_choice == "required", questions.forced_calling, bases=("plain", "tools")),
    _Row("tool_result", "after a tool's result", "how the chat template writes tool calls and their results",
         _follows_a_result, questions.reading_a_result, bases=("plain", "tools")),
    _Row("long_output", "for a reply of several hundred tokens", "limits on the output, penalties and the KV cache",
         lambda _, reply: len(reply.text) >= _LONG_OUTPUT_CHARACTERS, questions.counting, is_costly=True),
    _Row("long_system", "under a long system prompt", "chunked prefill, and how the template writes the system prompt",
         _has_long_system, questions.recalling_the_system_prompt, is_costly=True),
    _Row("cached_prefix", "on a prefix that the server has just read", "the prefix cache",
         _has_long_system, send=questions.on_a_cached_prefix, bases=("plain", "long_system"), is_costly=True),
)
# fmt: on


def _sampled(temperature: Temperature) -> _Row:
    if temperature == "default":
        how, suspects = "with the server's own sampling settings", "the sampler and its default settings"
        return _Row(
            "sampled_default", how, suspects, lambda it, _: it.temperature is None, send=_with(temperature=None)
        )
    name, how = f"sampled_{temperature:g}", f"at temperature {temperature:g}"
    return _Row(name, how, "the sampler", lambda it, _: bool(it.temperature), send=_with(temperature=temperature))


def _question(posed: Posed, level: str, part: str = "") -> Question:
    prompt, expected, content, is_repeated, subject = posed
    judge = partial(judging.judge, prompt, content, expected, is_strict=level == _STRICT)
    if subject:
        judge = partial(heeding.with_heed, prompt, subject, judge)
    return Question(prompt, expected, part, judge=judge, is_repeated=is_repeated)


def _plain(row: _Row, rng: Random, level: str, scene: Scene) -> Question:
    posed = row.pose(rng)
    return _question(row.send(rng, posed) if row.send else posed, level)


def _trial(row: _Row, rng: Random, level: str, scene: Scene) -> Trial:
    """A failure that the same question shows without the path is another path's, and is not counted here."""
    posed = row.pose(rng)
    answer = yield _question(row.send(rng, posed) if row.send else posed, level, "path")
    note = answer.grade.fault
    if row.send and answer.scored and not answer.right:
        if not (yield _question(posed, level, "control")).right:
            return []
        note += f" The same question got a sound reply when it was not asked {row.how}."
    return accuracy("path_accuracy", answer, PREFIX + row.name, note)


def _family(row: _Row) -> Family:
    return Family(
        name=PREFIX + row.name,
        summary=questions.SUMMARIES.get(row.send or row.pose) or questions.SUMMARIES[row.pose],
        levels=_LEVELS,
        default_levels=(_LENIENT,),
        trial=partial(_trial, row),
        plain=partial(_plain, row),
        baseline_levels=_LEVELS,
        path=Path(row.is_taken, row.how, row.suspects, tuple(PREFIX + name for name in row.bases), row.is_costly),
    )


def _callers_trial(rng: Random, level: str, scene: Scene) -> Trial:
    shapes = [shape for shape in scene.sizes if shape.has_settings]
    if not shapes:
        raise UnsuitableError("no sampled request has sampling settings of its own")
    shape = rng.choice(shapes)
    how = "with a caller's " + ", ".join(["temperature"] * (shape.temperature is not None) + [*shape.sampler])
    send = _with(temperature=shape.temperature, sampler=shape.sampler)
    return _trial(_Row("callers_settings", how, "", _has_own_settings, send=send), rng, level, scene)


_CALLERS = Family(
    name=f"{PREFIX}callers_settings",
    summary=questions.SUMMARIES[questions.copying],
    levels=(_LENIENT,),
    default_levels=(_LENIENT,),
    trial=_callers_trial,
    path=Path(
        _has_own_settings,
        "with a sampled request's temperature, top_p, top_k, min_p, typical_p and penalties",
        needs_samples=True,
    ),
)
"""It has no baseline, so no caller can bring about a page."""


def paths(temperatures: Sequence[Temperature] = DEFAULT_TEMPERATURES) -> list[Family]:
    sampled = [_sampled(it) for it in dict.fromkeys(temperatures) if it != 0]
    return [*map(_family, (*_ROWS[:2], *sampled, *_ROWS[2:])), _CALLERS]


def temperatures_in(names: Iterable[str]) -> list[Temperature]:
    """Those of the sampled paths among these names."""
    found = filter(None, map(_SAMPLED.fullmatch, names))
    return ["default" if it[1] == "default" else float(it[1]) for it in found]


@lru_cache(maxsize=256)
def path_named(name: str) -> Path | None:
    """At any temperature."""
    return next((family.path for family in paths(temperatures_in([name])) if family.name == name), None)


def is_path(name: str) -> bool:
    return path_named(name) is not None
