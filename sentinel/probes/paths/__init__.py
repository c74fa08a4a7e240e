"""Paths: the smallest built-in shapes, each a way through a server that can break by itself.

A path is a row of one table: its shape, a question that is easy even for a tiny model, and how it is sent. Each row
becomes a `Family`, so that baselines, the gate and the pages need nothing of their own for it.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from random import Random
from typing import NamedTuple

from sentinel.core.settings import DEFAULT_TEMPERATURES, Temperature
from sentinel.core.shape import Shape
from sentinel.probes.paths import heeding, judging, questions
from sentinel.probes.paths.questions import Posed, streaming
from sentinel.probes.trial import Family, Path, Question, Scene, Trial, UnsuitableError, accuracy

PREFIX = "path_"
_LEVELS = _LENIENT, _STRICT = "lenient", "strict"
"""They ask the same, and a baseline takes the strictest that the server meets."""
_REWORDED = "_2"
"""Ends the levels of a path whose question has changed. Stored baselines still name the first ones."""
_SAMPLED = re.compile(r"path_sampled_(default|[1-5]|[0-4]\.\d?[1-9])")

Send = Callable[[Random, Posed], Posed]


class _Row(NamedTuple):
    name: str
    how: str
    suspects: str
    shape: Shape
    pose: Callable[[Random], Posed] = questions.copying
    send: Send | None = None
    """Set if the question can also be asked without the path."""
    bases: tuple[str, ...] = ("plain",)
    is_costly: bool = False
    has_code: bool = False
    first_send: Send | None = None
    """Set if `send` has changed since a release."""

    def at(self, level: str) -> "_Row":
        return self._replace(send=self.first_send) if self.first_send and level in _LEVELS else self


def _with(**settings: object) -> Send:
    return lambda rng, posed: posed.sent(**settings)


def _shape(*features: str, **sizes: int) -> Shape:
    return Shape().having(*features, **sizes)


_CALL, _LONG_SYSTEM = _shape(tools=1, calls=1), _shape("system", context=500)

# fmt: off
_ROWS = (
    _Row("plain", "whole and greedy", "the chat template, its end token and the reasoning parser",
         Shape(), bases=()),
    _Row("stream", "streamed", "the detokeniser, and any gateway that handles streams",
         _shape("stream"), send=streaming),
    _Row("stop", "with a stop sequence", "the server's handling of stop sequences",
         _shape("stop"), send=questions.stopping),
    _Row("stop_stream", "with a stop sequence, streamed", "how a stream holds back the start of a stop sequence",
         _shape("stop", "stream"), questions.stopped_copying, streaming, ("plain", "stream", "stop")),
    _Row("json", "with a JSON schema", "guided decoding and the reasoning parser",
         _shape("schema"), questions.filling),
    _Row("json_stream", "with a JSON schema, streamed", "guided decoding and the reasoning parser, in streams",
         _shape("schema", "stream"), questions.filling, streaming, ("plain", "stream", "json")),
    _Row("json_object", "for JSON with no schema", "guided decoding",
         _shape("json"), questions.describing, bases=("plain", "json")),
    _Row("later_turn", "as a later turn", "how the chat template writes earlier turns",
         _shape(turns=5), questions.recalling_a_turn),
    _Row("tools", "with tools", "the tool-call parser and the chat template",
         _CALL, questions.calling),
    _Row("tools_stream", "with tools, streamed", "the tool-call parser's streaming",
         _CALL.having("stream"), questions.calling, streaming, ("plain", "stream", "tools")),
    _Row("tools_forced", "with a tool call required", "the server's handling of tool_choice, and its tool-call parser",
         _CALL.having("required"), questions.forced_calling, bases=("plain", "tools")),
    _Row("tool_result", "after a tool's result", "how the chat template writes tool calls and their results",
         _shape("results", "last_result", tools=1), questions.reading_a_result, bases=("plain", "tools")),
    _Row("long_output", "for a reply of several hundred tokens", "limits on the output, penalties and the KV cache",
         _shape(output=250), questions.counting, is_costly=True),
    _Row("long_system", "under a long system prompt", "chunked prefill, and how the template writes the system prompt",
         _LONG_SYSTEM, questions.recalling_the_system_prompt, is_costly=True),
    _Row("cached_prefix", "on a prefix that the server has just read", "the prefix cache",
         _LONG_SYSTEM, send=questions.on_a_cached_prefix, bases=("plain", "long_system"), is_costly=True,
         first_send=partial(questions.on_a_cached_prefix, leave="")),
    _Row("code", "with a code of its own", "batching, the KV cache and speculative decoding",
         Shape(), questions.copying_a_code, has_code=True),
    _Row("shared_prefix", "on a prefix that other requests share", "the prefix cache, and how requests are cancelled",
         _shape("system"), questions.copying_a_code, questions.on_a_shared_prefix, ("plain", "code"), True, True),
)
# fmt: on


def _sampled(temperature: Temperature) -> _Row:
    if temperature == "default":
        how, suspects = "with the server's own sampling settings", "the sampler and its default settings"
        return _Row("sampled_default", how, suspects, _shape("sampled"), send=_with(temperature=None))
    name, how = f"sampled_{temperature:g}", f"at temperature {temperature:g}"
    return _Row(name, how, "the sampler", _shape("sampled"), send=_with(temperature=temperature))


def _question(posed: Posed, level: str, part: str = "") -> Question:
    prompt, expected, content, is_repeated, subject = posed
    judge = partial(judging.judge, prompt, content, expected, is_strict=level.startswith(_STRICT))
    if subject:
        judge = partial(heeding.with_heed, prompt, subject, judge)
    return Question(prompt, expected, part, judge=judge, is_repeated=is_repeated)


def _plain(row: _Row, rng: Random, level: str, scene: Scene) -> Question:
    row, posed = row.at(level), row.pose(rng)
    return _question(row.send(rng, posed) if row.send else posed, level)


def _trial(row: _Row, rng: Random, level: str, scene: Scene) -> Trial:
    """A failure that the same question shows without the path is another path's, and is not counted here."""
    row, posed = row.at(level), row.pose(rng)
    answer = yield _question(row.send(rng, posed) if row.send else posed, level, "path")
    note = answer.grade.fault
    if row.send and answer.scored and not answer.right:
        if not (yield _question(posed, level, "control")).right:
            return []
        note += f" The same question got a sound reply when it was not asked {row.how}."
    return accuracy("path_accuracy", answer, PREFIX + row.name, note)


def _family(row: _Row) -> Family:
    bases = tuple(PREFIX + name for name in row.bases)
    levels = tuple(level + _REWORDED * bool(row.first_send) for level in _LEVELS)
    return Family(
        name=PREFIX + row.name,
        summary=questions.SUMMARIES.get(row.send or row.pose) or questions.SUMMARIES[row.pose],
        levels=tuple(dict.fromkeys((*_LEVELS, *levels))),
        default_levels=levels[:1],
        trial=partial(_trial, row),
        plain=partial(_plain, row),
        baseline_levels=levels,
        path=Path(row.shape, row.how, row.suspects, bases, row.is_costly, has_code=row.has_code),
    )


def _callers_trial(rng: Random, level: str, scene: Scene) -> Trial:
    sampled = [it for it in scene.sizes if it.has_settings]
    if not sampled:
        raise UnsuitableError("no sampled request has sampling settings of its own")
    own = rng.choice(sampled)
    how = "with a caller's " + ", ".join(["temperature"] * (own.temperature is not None) + [*own.sampler])
    send = _with(temperature=own.temperature, sampler=own.sampler)
    return _trial(_Row("callers_settings", how, "", _shape("sampled"), send=send), rng, level, scene)


_CALLERS = Family(
    name=f"{PREFIX}callers_settings",
    summary=questions.SUMMARIES[questions.copying],
    levels=(_LENIENT,),
    default_levels=(_LENIENT,),
    trial=_callers_trial,
    path=Path(
        _shape("sampled"),
        "with a sampled request's temperature, top_p, top_k, min_p, typical_p and penalties",
        needs_samples=True,
    ),
)
"""It has no baseline, so no caller can bring about a page."""


def paths(temperatures: Sequence[Temperature] = DEFAULT_TEMPERATURES) -> list[Family]:
    sampled = [_sampled(it) for it in dict.fromkeys(temperatures) if it != 0]
    return [*map(_family, (*_ROWS[:2], *sampled, *_ROWS[2:])), _CALLERS]


def code_path(name: str) -> Family:
    """One of those in `codes`, whatever the settings enable."""
    return next(_family(row) for row in _ROWS if PREFIX + row.name == name)


def temperatures_in(names: Iterable[str]) -> list[Temperature]:
    """Those of the sampled paths among these names."""
    found = filter(None, map(_SAMPLED.fullmatch, names))
    return ["default" if it[1] == "default" else float(it[1]) for it in found]
