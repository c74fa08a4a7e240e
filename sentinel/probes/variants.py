"""Ways to reword a prompt that somebody else wrote, without changing its answer.

The text itself is left whole: a variant puts a paragraph before it, misspells a few function words of its opening
clause, or reorders options that don't refer to each other. Where the message may be the very thing asked about
("count the words", "label this message"), it is sent as it is and the system prompt is reworded in its place.
"""

import re
from dataclasses import replace
from random import Random
from string import ascii_uppercase

from sentinel.core.chat import Message, Prompt
from sentinel.core.task import Expected

VARIANTS = ("irrelevant", "frame", "typo", "format", "courtesy")

_LEADS = {
    "irrelevant": (
        "Unrelated note: the lift in the east wing is being repainted.",
        "Unrelated note: a heron stood by the canal all morning.",
        "By the way, my neighbour has taken up pottery.",
        "By the way, the corner bakery has a new awning.",
    ),
    "frame": (
        "A colleague stops at your desk, coffee in hand, and reads out what follows.",
        "On a long train ride, a fellow passenger opens a notebook and shows you what follows.",
        "At the end of a busy day, one last visitor comes in and hands you what follows.",
    ),
    "format": ("## Task", "**TASK**", "===== Task =====", "[Task]"),
    "courtesy": ("Hello, could you help me with this?", "Hi there, I have something for you.", "Hello again."),
}
_INSTRUCTION = "Please answer the following question."
_FUNCTION_WORDS = re.compile(
    r"(?:^(?:What|Which|Does|Please|Answer)|(?<= )(?:what|which|does|many|this|that|there|about|please|answer|question"
    r"|following|should|would))(?= [a-z]+\b)"
)
_OPENING_CLAUSE = re.compile(r"[A-Z][A-Za-z0-9 ,]{0,300}")
"""It ends at the first mark that could open a quotation, code or data."""
_ABOUT_ITS_OWN_FORM = re.compile(
    r"\b(?:words|the word|letters?|characters?|vowels?|syllables?|tokens?|sentences?|lines?|paragraphs?|spell\w*"
    r"|misspel\w*|typos?|gramma\w*|punctuat\w*|verbatim|repeat|echo|revers\w*|translat\w*|language|tone|polite\w*"
    r"|(?:this|my) (?:message|prompt|question|text|request))\b",
    re.IGNORECASE,
)
_TREATS_MESSAGE_AS_DATA = re.compile(
    r"\b(?:classif|label|categor|extract|sentiment|intent|moderat|rout|rate|scor|detect|pars|conver|summar|message|input)",
    re.IGNORECASE,
)
_ENGLISH = re.compile(r"\b(?:the|what|which|who|how|is|are|does|this|and|of)\b", re.IGNORECASE)
_OPTION = re.compile(r"^(?P<mark> *\(?(?P<letter>[A-Z])[.):] +)(?P<text>\S.*)$", re.MULTILINE)
_POINTS_AT_AN_OPTION = re.compile(
    r"\b[B-HJ-Z]\b|(?<=[a-z,] )A\b|(?i:\b(?:above|below|both|neither|either|none|all|other|previous|former|latter"
    r"|first|second|third|fourth|last|position|order)\b)"
)


def lead_in(rng: Random, variant: str, text: str) -> str:
    return f"{rng.choice(_LEADS[variant])}\n\n{text}"


def misspell(rng: Random, text: str, words: list[re.Match[str]]) -> str:
    """Swap the second and third letters in about half of these words, and in at least one."""
    letters = list(text)
    for word in rng.sample(words, (len(words) + 1) // 2):
        at = word.start() + 1
        letters[at], letters[at + 1] = letters[at + 1], letters[at]
    return "".join(letters)


def reword(rng: Random, variant: str, prompt: Prompt, expected: Expected) -> Prompt:
    messages = list(prompt.messages)
    if not _message_is_data(prompt):
        at = _last_user_index(prompt)
    elif messages[0].role == "system":
        at = 0
    else:
        at, messages = 0, [Message("system", _INSTRUCTION), *messages]
    text = messages[at].text
    messages[at] = messages[at]._replace(
        text=_with_typos(rng, text, expected) if variant == "typo" else lead_in(rng, variant, text)
    )
    return replace(prompt, messages=tuple(messages))


def reorder_options(rng: Random, prompt: Prompt, expected: Expected) -> tuple[Prompt, Expected] | None:
    """The same choice with its answer under another letter, or None where the order might matter."""
    text = prompt.last_user_text
    options = list(_OPTION.finditer(text))
    letters = [option["letter"] for option in options]
    if expected.kind != "choice" or len(options) < 2 or letters != list(ascii_uppercase[: len(options)]):
        return None
    # Text between or after the options may be the rest of one, or may refer to them.
    one_block = "\n".join(option[0] for option in options) == text[options[0].start() :].rstrip()
    said = [*(message.text for message in prompt.messages if message.text != text), _OPTION.sub(r"\g<text>", text)]
    refers = not _ENGLISH.search(text) or any(map(_POINTS_AT_AN_OPTION.search, said))
    if expected.value not in letters or not one_block or refers:
        return None
    shift = rng.randrange(1, len(options))
    texts = [option["text"].strip() for option in options[shift:] + options[:shift]]
    block = "\n".join(option["mark"] + moved for option, moved in zip(options, texts, strict=True))
    messages = list(prompt.messages)
    messages[_last_user_index(prompt)] = messages[_last_user_index(prompt)]._replace(
        text=text[: options[0].start()] + block
    )
    letter = letters[letters.index(expected.value) - shift]
    return replace(prompt, messages=tuple(messages)), replace(expected, value=letter, options=tuple(texts))


def _last_user_index(prompt: Prompt) -> int:
    return max(at for at, message in enumerate(prompt.messages) if message.role == "user")


def _message_is_data(prompt: Prompt) -> bool:
    """Whether any change to the message might change the answer. When in doubt, as in other languages, it might."""
    text = prompt.last_user_text
    if not _ENGLISH.search(text) or any(_ABOUT_ITS_OWN_FORM.search(message.text) for message in prompt.messages):
        return True
    earlier = [message.text for message in prompt.messages[: _last_user_index(prompt)]]
    return bool(earlier) and ("?" not in text or any(map(_TREATS_MESSAGE_AS_DATA.search, earlier)))


def _with_typos(rng: Random, text: str, expected: Expected) -> str:
    clause = _OPENING_CLAUSE.match(text)
    # A word that the answer copies must keep its spelling.
    copied = " ".join((expected.value, *expected.options)).lower()
    words = [word for word in _FUNCTION_WORDS.finditer(clause[0] if clause else "") if word[0].lower() not in copied]
    if words:
        return misspell(rng, text, words)
    return f"{misspell(rng, _INSTRUCTION, list(_FUNCTION_WORDS.finditer(_INSTRUCTION)))}\n\n{text}"
