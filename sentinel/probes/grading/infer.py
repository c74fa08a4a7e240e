"""Work out what kind of answer is wanted, from an operator's `expected` cell or from a live reply."""

import re
from collections.abc import Callable
from dataclasses import replace
from string import ascii_uppercase

from sentinel.core.chat import Prompt, Reply
from sentinel.core.observation import Outcome
from sentinel.core.task import AnswerKind, Expected
from sentinel.probes.grading.dressing import undress
from sentinel.probes.grading.grader import grade
from sentinel.probes.grading.leaves import MAX_LABEL_CHARS, MAX_LABEL_WORDS, closed_paths
from sentinel.probes.grading.markers import marked_spans
from sentinel.probes.grading.masking import UNKNOWN, says_unknown
from sentinel.probes.grading.names import phrase_mentions, plain_phrase
from sentinel.probes.grading.numbers import number_mentions
from sentinel.probes.grading.structured import called, canonical
from sentinel.probes.grading.visible import split_thinking, visible_text
from sentinel.probes.grading.yes_no import yes_no_mentions

MAX_EXPECTED_CHARS = 20_000
"""Characters in an expected answer. A task with more is refused, and such a live reply is not replayed."""

_OPTION = re.compile(r"(?:^|(?<=\s))(?:\(([A-Za-z])\)|([A-Za-z])\)|([A-Z])[.:])[ \t]")
_LETTER = re.compile(r"(?:option )?\(?([a-z])(?:[).:](?: .*)?)?", re.IGNORECASE | re.ASCII)
_WHOLE_FENCE = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)
_AFTER_WORKING = re.compile(r"(?<!\S)#### +([^#\n]{1,80})\Z")
_MAX_FINAL_WORDS = 5
_ASKS_FOR_NUMBER = re.compile(r"\b(?:how (?:many|much)|calculate|compute|solve|what(?: is|'s)[^?\n]{0,40}\d)", re.I)
_LAST_NUMBER = re.compile(r"(?:=|\b(?:is|are|of|has|have|be)) [$€£]?(-?\d[\d,]*(?:\.\d+)?)%?(?: \w+){0,3}\W{0,3}\Z")
_ONE_WORD = re.compile(
    r"(?!(?:hello|hi|hey|ok|okay|sure|done|finished|noted|understood|thanks|certainly|sorry|goodbye|bye)$)[\w-]{1,40}",
    re.IGNORECASE | re.ASCII,
)
_LABEL = re.compile(r"\w[\w /&'-]*")


def infer_expected(text: str, kind: AnswerKind | None = None, prompt: str = "") -> Expected:
    """Read an `expected` cell, as `kind` if one is given. `prompt` is the question, with any options of a choice."""
    return replace(_read(text.strip(), kind, prompt), asked=(prompt,))


def after_working(reference: str) -> str:
    """What follows the `####` that closes a worked reference, as in GSM8K; or else all of it."""
    found = _AFTER_WORKING.search(reference.strip()[-100:])
    return found[1].strip() if found else reference


def final_answer(reference: str) -> str:
    """The answer that a worked reference ends by marking, with `####` or as a reply would; or else all of it."""
    text = after_working(reference)
    if text != reference or " " not in text or text.startswith(("{", "[", "```")):
        return text
    prose = undress(text).strip()
    last = [*marked_spans(prose)][-1:]
    is_final = last and last[0].end >= len(prose) - 4 and 0 < len(last[0].text.split()) <= _MAX_FINAL_WORDS
    return last[0].text.strip().rstrip(".") if is_final else text


def _read(text: str, kind: AnswerKind | None, prompt: str) -> Expected:
    if not text:
        raise ValueError("the expected answer is empty")
    if len(text) > MAX_EXPECTED_CHARS:
        raise ValueError(f"the expected answer is longer than {MAX_EXPECTED_CHARS:,} characters")
    if text.casefold() == UNKNOWN and kind not in ("json", "tool_call"):
        return Expected(kind or "text", UNKNOWN, unknowable=True)
    options = _options(prompt)
    if kind is None:
        lettered = _choice(text, options) if options else None
        # Leading zeros make it a code, such as a postcode, and "7" is then not the same.
        number = None if re.match(r"0\d", text) else _number(text)
        return lettered or _yes_no(text) or number or whole_json(text) or Expected("text", text)
    readers: dict[AnswerKind, tuple[Callable[[str], Expected | None], str]] = {
        "number": (_number, "a number in digits, such as 42 or -2.5"),
        "yes_no": (_yes_no, "yes, no, true or false"),
        "choice": (lambda cell: _choice(cell, options), "the letter or the text of one of the prompt's options"),
        "text": (lambda cell: Expected("text", cell), "text"),
        "json": (_json, "valid JSON"),
        "tool_call": (_tool_call, 'null, or JSON with a "name" and "arguments"'),
    }
    read, wanted = readers[kind]
    if expected := read(text):
        return expected
    raise ValueError(f"the kind is {kind}, so the expected answer must be {wanted}, but it is {text[:40]!r}")


def closed_form(prompt: Prompt, reply: Reply) -> Expected | None:
    """A live reply as the answer that a replay should agree with; None when other wordings would do as well."""
    text, still_thinking = split_thinking(reply.text)
    if reply.error is not None or still_thinking or reply.finish in ("length", "filtered", "repetition"):
        return None
    if reply.tool_calls:
        call = called(reply.tool_calls)
        expected = _tool_call(call) if len(reply.tool_calls) == 1 and len(call) <= MAX_EXPECTED_CHARS else None
        return _closed_part(expected, prompt) if expected else None
    if not text or len(text) > MAX_EXPECTED_CHARS:
        return None
    if expected := whole_json(text):
        return _closed_part(expected, prompt)
    return _short_answer(prompt, text)


def whole_json(text: str) -> Expected | None:
    """An object or a list, bare or fenced, that is all of the text."""
    return _json(text) if text.startswith(("{", "[", "```")) else None


def final_decision(prompt: Prompt, reply: Reply) -> Expected | None:
    """What a reply is or marks as its answer, or else the number or option that it ends on, if one is asked for."""
    text, asked = visible_text(reply), prompt.last_user_text[-MAX_EXPECTED_CHARS:]
    if reply.tool_calls or reply.finish != "stop" or not 0 < len(text) <= MAX_EXPECTED_CHARS:
        return None
    found = _short_answer(prompt, final := final_answer(text))
    if not found and (word := _ONE_WORD.fullmatch(_bare_answer(final))):
        found = Expected("text", word[0])
    if not found and (options := _options(asked)):
        found = _choice(grade(Expected("choice", "A", options), Reply(text.rpartition("\n")[2])).given, options)
    elif not found and _ASKS_FOR_NUMBER.search(asked) and (last := _LAST_NUMBER.search(undress(text[-200:]).strip())):
        found = _number(last[1])
    found = found and replace(found, asked=(asked,))
    return found if found and grade(found, reply).outcome is Outcome.CORRECT else None


def _short_answer(prompt: Prompt, text: str) -> Expected | None:
    """A choice, a yes or no, a number or a label, that is all of the text."""
    label = _bare_answer(text)
    if not label or len(label) > MAX_LABEL_CHARS or says_unknown(label):
        return None
    options = _options(prompt.last_user_text)
    lettered = _choice(label, options) if options else None
    return lettered or _yes_no(label) or _number(label) or _offered_label(label, prompt)


def _closed_part(expected: Expected, prompt: Prompt) -> Expected | None:
    """JSON or a tool call, with the paths to compare as its options."""
    paths = closed_paths(expected.value, prompt)
    return replace(expected, options=paths) if paths else None


def _bare_answer(text: str) -> str:
    """A one-line reply, less any marker that opens it."""
    prose = undress(text).strip()
    if "\n" in prose:
        return ""
    span = next(marked_spans(prose), None)
    return plain_phrase(span.text if span and span.end >= len(prose) - 2 else prose)


def _offered_label(label: str, prompt: Prompt) -> Expected | None:
    """A label is one that the prompt names. Other short replies, such as a greeting or a title, are free text."""
    if not _LABEL.fullmatch(label) or len(label.split()) > MAX_LABEL_WORDS:
        return None
    asked = [message.text for message in prompt.messages if message.role in ("system", "user")]
    for text in asked:
        is_echo = len(text.split()) <= MAX_LABEL_WORDS and text.isascii()
        if not is_echo and any(phrase_mentions(text, {label: label})):
            return Expected("text", label)
    return None


def _options(prompt: str) -> tuple[str, ...]:
    """The texts of the prompt's last list of options lettered from A."""
    run: list[re.Match[str]] = []
    best: list[re.Match[str]] = []
    for mark in _OPTION.finditer(prompt):
        index = ascii_uppercase.index((mark[1] or mark[2] or mark[3]).upper())
        if index == 0:
            run = [mark]
        elif index == len(run):
            run.append(mark)
            best = run
    ends = [*(mark.start() for mark in best[1:]), len(prompt)]
    texts = (prompt[mark.end() : end].partition("\n")[0] for mark, end in zip(best, ends, strict=False))
    return tuple(text.strip(" ,;\r").removesuffix(" or").rstrip(",?") for text in texts)


def _choice(text: str, options: tuple[str, ...]) -> Expected | None:
    letters = ascii_uppercase[: len(options)] or ascii_uppercase
    if (found := _LETTER.fullmatch(text)) and found[1].upper() in letters:
        return Expected("choice", found[1].upper(), options)
    for letter, option in zip(letters, options, strict=False):
        if plain_phrase(option).casefold() == plain_phrase(text).casefold():
            return Expected("choice", letter, options)
    return None


def _yes_no(text: str) -> Expected | None:
    word = plain_phrase(text).strip("[]")
    found = next(yes_no_mentions(word), None)
    return Expected("yes_no", found.value) if found and (found.start, found.end) == (0, len(word)) else None


def _number(text: str) -> Expected | None:
    numeral = plain_phrase(text).strip("€£¥% ").removeprefix("+")
    found = next(number_mentions(numeral), None)
    # A word may be meant as a word: "null", "elf" and "once" are numbers only in German or Spanish.
    if found is None or (found.start, found.end) != (0, len(numeral)) or not re.search(r"\d", numeral):
        return None
    # "2.50" asks for two places, so its last zero is kept. An endless fraction is asked for to four.
    written = numeral.replace(",", "")
    if re.fullmatch(r"-?\d+\.\d+", written, re.ASCII) and written.rstrip("0").rstrip(".") == found.value:
        return Expected("number", written)
    endless = "/" in numeral and len(found.value.partition(".")[2]) > 12
    return Expected("number", f"{float(found.value):.4f}" if endless else found.value)


def _json(text: str) -> Expected | None:
    fenced = _WHOLE_FENCE.fullmatch(text)
    value = canonical(fenced[1] if fenced else text)
    return Expected("json", value) if value else None


def _tool_call(text: str) -> Expected | None:
    value = canonical(text)
    is_call = value is not None and value.startswith('{"arguments": {') and ', "name": "' in value
    return Expected("tool_call", value) if value and (is_call or value == "null") else None
