"""What a row of a tasks file expects."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from string import ascii_uppercase
from typing import Any, cast

from sentinel.core.chat import Message, ToolCall
from sentinel.core.errors import unknown_name
from sentinel.core.task import AnswerKind, Demand, Expected, Test
from sentinel.probes.demands import ONLY_JSON, compiled, described
from sentinel.probes.grading.infer import MAX_EXPECTED_CHARS, after_working, final_answer, infer_expected
from sentinel.probes.grading.names import plain_phrase
from sentinel.probes.grading.structured import canonical
from sentinel.probes.grading.visible import split_thinking
from sentinel.store.numerals import plain_numeral
from sentinel.tasks.assertions import assertions, looks_like_a_test
from sentinel.tasks.calls import accepted_calls, read_call
from sentinel.tasks.fields import KINDS, Rank, key_of
from sentinel.tasks.record import TaskRow
from sentinel.tasks.request import TaskRequest, texts
from sentinel.tasks.rows import LeftOutError, RowCell, data_of, inside, text_of, unfolded

MAX_VALUES = 50
"""Answers or tests in one task, each one more reading of every reply. More are refused."""
SENTENCE_WORDS, PARAGRAPH_WORDS = 6, 25
READINGS = frozenset({"choice", "index_from_0", "index_from_1"})
"""What a whole number beside options may be: an option's text, or its place."""

_KINDS = {key_of(kind): kind for kind in KINDS} | {"regex": "pattern"}
_WRAPPING_KEYS = {"answer", "content", "output", "response", "text"}
_SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|##+)")
_SENTENCE_BREAK = re.compile(r"[a-zß-ÿ]{3}[.!?]\s+[A-ZÀ-Þ]|[。！？]\w")
_LETTER = re.compile(r"\(?([A-Za-z])(?:[).:](?: .*)?)?")
_WORD = re.compile(r"[\u3040-\u9fff]{2}|[^\s\u3040-\u9fff]+")

Expectation = tuple[Expected, tuple[Demand, ...]]


def read_answer(record: TaskRow, request: TaskRequest, reading: str = "") -> Expectation:
    """`reading` is one of the row's `readings`, if it has any. Raises InputError or LeftOutError."""
    field = "assert" if "assert" in record else "expected" if "expected" in record.picked else "messages"
    kind, turn = _kind(record), request.last_turn
    if field == "assert" and "expected" in record:
        record.set_aside("expected")
    if turn and field != "messages" and field in record:
        name = record.name_of(field)
        fix = f"remove that turn, or pass --read-as {name}=notes"
        raise record.error(f"the last turn is the assistant's, so it and {name!r} could each be the answer; {fix}")
    try:
        if turn:
            return _from_turn(record, request, turn, kind)
        if field == "assert":
            return _demanding(assertions(record, partial(_single, record, request, kind="")))
        if field == "messages" or _is_gap(record.picked[field].cell):
            raise record.missing("expected")
        cell = record.picked[field].cell
        if not (_is_as_written(record) or kind.startswith(("json", "tool_call")) or request.prompt.wants_json):
            cell = _unwrapped(cell)
        return _from_cell(record, request, cell, kind or reading)
    except ValueError as error:
        raise record.error(f"{record.name_of(field)}: {error}", field) from None


def readings(record: TaskRow, request: TaskRequest) -> dict[str, str]:
    """If the answer is a whole number beside options, and has no kind: the option that each reading would make it."""
    is_open = request.options and "expected" in record and "assert" not in record
    cell = record.picked["expected"].cell if is_open and not _kind(record) else ""
    written = str(inside(cell)).strip()
    if not re.fullmatch(r"\d{1,9}", written):
        return {}
    places = {"index_from_0": int(written), "index_from_1": int(written) - 1}
    places["choice"] = request.options.index(written) if written in request.options else -1
    return {name: ascii_uppercase[at] for name, at in places.items() if 0 <= at < len(request.options)}


def _is_as_written(record: TaskRow) -> bool:
    """`expected` holds the answer itself. Under other names, a cell may be a whole reply that has the answer in it."""
    return "expected" in record and record.picked["expected"].meaning.rank is Rank.OWN


def _unwrapped(cell: RowCell) -> RowCell:
    """Take the answer out of the object that an export keeps it in: a turn, `{"answer": …}`, or SQuAD's spans."""
    value = unfolded(cell)
    keys = value.keys() - {"role", "answer_start"} if isinstance(value, dict) else set()
    return value[min(keys)] if len(keys) == 1 and keys <= _WRAPPING_KEYS else cell


def _is_gap(cell: RowCell) -> bool:
    """Whether the answer is missing. An empty list is an answer, and so is YAML's `null`, which is read as text."""
    value = inside(cell)
    return value is None or (isinstance(value, str) and not value.strip())


def _kind(record: TaskRow) -> str:
    meaning, written = record.picked["expected"].meaning if "expected" in record.picked else None, record.text("kind")
    if meaning and meaning.kind not in ("", "answers") and (meaning.rank is Rank.RENAMED or not written):
        return meaning.kind
    kind = _KINDS.get(key_of(written.replace("/", "_")), "")
    if written and not kind:
        notes = " (if it is only a note, pass --read-as kind=notes)"
        raise record.error(unknown_name("kind", written, KINDS) + notes, "kind")
    return kind


def _demanding(demands: Iterable[Demand]) -> Expectation:
    listed = tuple(islice(demands, MAX_VALUES + 1))
    if not listed or not all(demand.values for demand in listed):
        raise ValueError("the expected answer is empty")
    if sum(len(demand.values) for demand in listed) > MAX_VALUES:
        raise ValueError(f"a task can have at most {MAX_VALUES} answers or tests")
    for pattern in (it for demand in listed if demand.test == "pattern" for it in demand.values):
        compiled(pattern.value)
    if len(listed) == 1 == len(listed[0].values) and listed[0].test == "equals" and not listed[0].negated:
        return listed[0].values[0], ()
    if len((expected := described(listed)).value) > MAX_EXPECTED_CHARS:
        raise ValueError(f"the expected answer is longer than {MAX_EXPECTED_CHARS:,} characters")
    return expected, listed


def _from_turn(record: TaskRow, request: TaskRequest, turn: Message, kind: str) -> Expectation:
    if turn.tool_calls:
        return _calls([turn.tool_calls], request, "tool_call_part" if kind == "tool_call_part" else "tool_call")
    return _from_cell(record, request, split_thinking(turn.text)[0], kind)


def _from_cell(record: TaskRow, request: TaskRequest, cell: RowCell, kind: str) -> Expectation:
    value, tools = unfolded(cell), [tool.name for tool in request.prompt.tools]
    meaning = record.picked["expected"].meaning if "expected" in record else None
    # Under Sentinel's own name, a list with no kind is a JSON answer.
    is_open = not kind and meaning and meaning.rank >= Rank.OTHER
    may_be_calls = tools and isinstance(value, list) and (is_open or kind.startswith("tool_call"))
    if may_be_calls and (accepted := accepted_calls(data_of(cell), tools, MAX_VALUES)):
        return _calls(accepted, request, cast(Test, kind or "tool_call"))
    if kind.startswith("tool_call") or (not kind and tools and _names_a_tool(value, tools)):
        data = data_of(cell) if isinstance(value, list | dict) else text_of(cell).strip()
        listed = [] if data in ("null", "none") else data if isinstance(data, list) else [data]
        return _calls([list(map(read_call, listed))], request, cast(Test, kind or "tool_call"))
    if kind == "json_part":
        if not isinstance(value, list | dict):
            raise ValueError("the kind is json_part, so the expected answer must be a JSON object or list")
        part = Demand("json_part", (infer_expected(text_of(cell), "json"),))
        return _demanding([part, *[ONLY_JSON] * request.prompt.wants_json])
    if kind in ("contains", "icontains", "pattern"):
        wanted = [text_of(cell).strip()] if kind == "pattern" and isinstance(inside(cell), str) else texts(cell)
        return _demanding(Demand(cast(Test, kind), (Expected("text", it),)) for it in wanted)
    # Outside a table, text that looks like a list is text.
    is_list = isinstance(value if record.row.delimiter else inside(cell), list) and bool(value)
    if kind == "any_of" or (is_list and kind != "json" and meaning and meaning.kind == "answers"):
        return _any_of(record, request, texts(cell), kind.removeprefix("any_of"))
    if is_list and not kind and meaning and meaning.rank >= Rank.OTHER:
        name = record.name_of("expected")
        fix = f"--read-as {name}=any_of or --read-as {name}=json"
        raise ValueError(f"a list could be several right answers, or one JSON value; pass {fix}")
    text = text_of(cell).strip()
    if meaning and not kind and looks_like_a_test(text):
        name = record.name_of("expected")
        raise ValueError(f"this could be a test or the answer; pass --read-as {name}=assert or --read-as {name}=text")
    expected = _single(record, request, text, kind)
    # A program that asks for JSON can't read it from prose.
    is_parsed = expected.kind == "json" and request.prompt.wants_json
    return _demanding([Demand("equals", (expected,)), ONLY_JSON]) if is_parsed else (expected, ())


def _any_of(record: TaskRow, request: TaskRequest, answers: Sequence[str], kind: str) -> Expectation:
    """Accept any of the answers. Those too long to grade are dropped, unless all are."""
    gradable, why = [], None
    for answer in answers[: MAX_VALUES + 1]:
        try:
            gradable.append(_single(record, request, answer, kind))
        except LeftOutError as error:
            why = error
    if why and not gradable:
        raise why
    return _demanding([Demand("equals", tuple(gradable))])


def _names_a_tool(value: Any, tools: list[str]) -> bool:
    first = inside(value[0]) if isinstance(value, list) and value else value
    call = inside(first.get("function", first)) if isinstance(first, dict) else {"name": value}
    return isinstance(call, dict) and inside(call.get("name")) in tools


def _calls(accepted: Sequence[Sequence[ToolCall]], request: TaskRequest, test: Test) -> Expectation:
    """A right reply makes any one of the `accepted` sets of calls."""
    if not (offered := [tool.name for tool in request.prompt.tools]):
        raise LeftOutError("it expects a tool call, and offers no 'tools'")
    return _demanding([Demand(test, tuple(_as_json(calls, offered) for calls in accepted))])


def _as_json(calls: Sequence[ToolCall], offered: list[str]) -> Expected:
    wanted = []
    for call in calls:
        if call.name not in offered:
            raise ValueError(unknown_name("tool", call.name, offered))
        arguments = canonical(call.arguments) if call.arguments else ""
        if arguments is None or arguments[:1] not in ("", "{"):
            raise ValueError(f"the arguments of {call.name!r} must be a JSON object")
        wanted.append({"name": call.name} | ({"arguments": json.loads(arguments)} if arguments else {}))
    return Expected("json", json.dumps(wanted[0] if len(wanted) == 1 else wanted, ensure_ascii=False))


def _single(record: TaskRow, request: TaskRequest, text: str, kind: str) -> Expected:
    delimiter, options = record.row.delimiter, request.options
    if delimiter and not kind and _SPREADSHEET_ERROR.fullmatch(text):
        raise ValueError(f"{text[:20]!r} is a spreadsheet's error, not an answer")
    if options or kind.startswith("index"):
        return _option(text, kind, options)
    if kind in ("", "number") and len(text) <= MAX_EXPECTED_CHARS:
        text = after_working(text) if _is_as_written(record) else final_answer(text)
        text = plain_numeral(text, delimiter, is_number=kind == "number")
    asked = request.prompt.last_user_text
    expected = infer_expected(text, cast(AnswerKind, kind) or None, asked)
    if expected.kind == "text" and not kind and (what := _prose(text, asked, is_as_written=_is_as_written(record))):
        fix = "give the short answer, or set kind to contains, or to text for these very words"
        raise LeftOutError(f"its answer is {what}, which can't be graded without a judge model; {fix}")
    first = request.prompt.messages[0]
    return replace(expected, asked=(first.text, asked)) if first.role == "system" else expected


def _option(text: str, kind: str, options: tuple[str, ...]) -> Expected:
    letters = ascii_uppercase[: len(options)]
    if kind.startswith("index"):
        at = int(text) - int(kind[-1]) if re.fullmatch(r"\d{1,9}", text) else -1
    elif (letter := _LETTER.fullmatch(text)) and letter[1].upper() in letters:
        at = letters.index(letter[1].upper())
    else:
        at = next((at for at, it in enumerate(options) if plain_phrase(it).lower() == plain_phrase(text).lower()), -1)
    if not 0 <= at < len(options):
        raise ValueError(f"{text[:40]!r} is none of the row's {len(options)} options")
    return Expected("choice", letters[at], options)


def _prose(text: str, asked: str, *, is_as_written: bool) -> str:
    """Names the kind of prose, if the answer is too long to demand word for word; otherwise empty."""
    words, ends = len(_WORD.findall(text)), text.rstrip("\"')”").endswith((".", "!", "?", "。"))
    if is_as_written and text in asked:
        return ""
    if (words > PARAGRAPH_WORDS // 2 and _SENTENCE_BREAK.search(text)) or (
        words > PARAGRAPH_WORDS and (ends or ", " in text)
    ):
        return "a paragraph"
    return "a sentence" if ends and words >= SENTENCE_WORDS and not is_as_written else ""
