"""Find options by their letter, and names and phrases as whole words."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from string import ascii_uppercase

from sentinel.probes.grading.dressing import undress
from sentinel.probes.grading.masking import Mention

# Chinese and Japanese put no spaces between words, so only letters of other scripts make a word longer.
_LETTER = r"[^\W\u3040-\u30ff\u3400-\u9fff]"
_KATAKANA = r"[\u30a1-\u30fc]"
_ACCENTS = {code: unicodedata.normalize("NFD", chr(code))[0] for code in range(0xC0, 0x250)}
_ARTICLE = re.compile(r"(?:the|an?) (?=\w)", re.IGNORECASE)
_OPTION_LETTER = re.compile(
    rf"(?<!{_LETTER})(?<![-'./])"
    rf"(?:[A-Z]|(?<=\()[a-z](?=\))|(?:^|(?<=: )|(?<=is )|(?<=ption )|(?<=\x02))[a-z](?=[).\x03]|$))"
    rf"(?!{_LETTER}|['-]\w|\.\w)",
    re.MULTILINE,
)
_WORD_GOES_ON = re.compile(r" (?!(?:is|or|and|because|since|as|was|would be|seems|y|o|oder|und|ist|es)\b)[a-z0-9]")
_PROPER = r"[A-ZÀ-Þ][a-zß-ÿ]{1,30}+"
_PROPER_NAME = re.compile(rf"(?<!\w){_PROPER}(?: {_PROPER}){{0,3}}(?!\w)")
_BEFORE_RIVAL = re.compile(r"(?:\b(?:or|and|oder|is|was|be|maybe|perhaps|but|it's) |/)\Z")
_AFTER_RIVAL = re.compile(rf",? (?:or|and|oder)\b|/|, {_PROPER}(?:,| or| and)")
_LIST_GOES_ON = re.compile(rf"{_PROPER}, {_PROPER}, \Z")
_OTHER_WORD = re.compile(r"(?:,? or |/)(?:(?:maybe|perhaps|the|an?) )?(\w{1,30})")
_OTHER_WORDS = re.compile(r"(?:, \w{1,30}){1,12}(?=,? or \w)")
_EARLIER_WORD = re.compile(r"(?<!\w)(\w{1,30})(?:,? or |/)(?:(?:maybe|perhaps|the|an?) )?\Z")
_ELABORATION = re.compile(r"[.\n] ?(?:Its?|He|She|His|Her|They|Their)\b[^.\n]{12,}\Z")
_WORD = re.compile(r"\w+")
_REFUSAL = re.compile(r"[^.\n]{0,80}\bI(?: don't have| do not have| can't| cannot|(?:'m| am) (?:unable|not able))\b")
_STATED_NAME = re.compile(rf"\b(?:is|was) ({_PROPER})(?=[.!\n]|\Z)|(?<![\w'])({_PROPER})(?= (?:is|was) the )")
_NOT_A_NAME = re.compile(
    r"(?:The|An?|In|At|It|Its|Is|So|Yes|No|Not|Maybe|Perhaps|Probably|Either|Answer|Mr|Mrs|Ms|Dr"
    r"|This|That|There|Here|He|She|Who|What|Which|None|Nobody|Neither|Someone) "
)


def plain_phrase(text: str) -> str:
    """A candidate as it would stand in undressed prose."""
    return " ".join(undress(text).split()).strip(" \"'").rstrip(".。!") or text.strip()


def phrase_mentions(text: str, values: Mapping[str, str]) -> Iterator[Mention]:
    """Each phrase that is a key of `values`, whatever its case, accents or article."""
    folded = _without_accents(text)
    lowered = folded.casefold()
    for phrase, value in values.items():
        # Most candidates are a plain word that the reply lacks, and need no pattern.
        if not phrase.strip() or (phrase.isascii() and phrase.isalpha() and phrase.lower() not in lowered):
            continue
        before, body, after = _phrase_patterns(phrase)
        at = 0
        while at <= len(folded) and (found := body.search(folded, at)):
            at = found.start() + 1
            if before.match(folded, found.start()) and after.match(folded, found.end()):
                yield Mention(*found.span(), value)
                at = max(at, found.end())


def choice_mentions(text: str, options: Sequence[str]) -> Iterator[Mention]:
    letters = ascii_uppercase[: len(options)] or ascii_uppercase
    yield from phrase_mentions(text, dict(zip(options, letters, strict=False)))
    for found in _OPTION_LETTER.finditer(text):
        letter = found[0].upper()
        is_word = letter in "AI" and _WORD_GOES_ON.match(text, found.end())
        if letter in letters and not is_word:
            yield Mention(*found.span(), letter)


def open_mentions(text: str, value: str) -> Iterator[Mention]:
    """With no list of candidates: the phrase itself, and whatever stands where a rival to it would."""
    hits = list(phrase_mentions(text, {value: value}))
    yield from hits
    for hit in hits:
        listed = _OTHER_WORDS.match(text, hit.end)
        after = _OTHER_WORD.match(text, listed.end() if listed else hit.end)
        before = _EARLIER_WORD.search(text, max(0, hit.start - 48), hit.start)
        yield from (Mention(*word.span(1), word[1]) for word in (after, before) if word)
        if listed:
            yield from (Mention(*word.span(), word[0]) for word in _WORD.finditer(text, *listed.span()))
    # A refusal may name other places to look, and those are not its answer.
    if not _PROPER_NAME.fullmatch(value) or (not hits and _REFUSAL.match(text)):
        return
    starts, ends = {hit.start for hit in hits}, {hit.end for hit in hits}
    for name in _PROPER_NAME.finditer(text):
        start, end = name.span()
        elaborates = hits and hits[0].start < start and _ELABORATION.search(text, max(0, start - 160), start)
        if start in starts or elaborates or _NOT_A_NAME.match(name[0] + " "):
            continue
        window = (text, max(0, start - 70), start)
        # "William Shakespeare" is Shakespeare, but "New York" is not York.
        if end in ends:
            if re.match(r"(?:New|North|South|East|West|Old|San|Saint)\w{0,3} ", name[0]):
                yield Mention(start, end, name[0])
        elif _BEFORE_RIVAL.search(*window) or _LIST_GOES_ON.search(*window) or _AFTER_RIVAL.match(text, end):
            yield Mention(start, end, name[0])


def other_name(text: str, value: str) -> str:
    """Where a name is wanted and no candidate is given: the last name that the text says someone or something is."""
    if not _PROPER_NAME.fullmatch(value):
        return ""
    names = [found[1] or found[2] for found in _STATED_NAME.finditer(text)]
    return next((name for name in reversed(names) if not _NOT_A_NAME.match(name + " ")), "")


@cache
def _edge(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


@lru_cache(maxsize=1024)
def _phrase_patterns(phrase: str) -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    """The phrase apart from its edges, whose wide character classes take milliseconds to compile and seldom differ."""
    phrase = _without_accents(plain_phrase(phrase))
    if article := _ARTICLE.match(phrase):
        phrase = phrase[article.end() :]
    body = " ?".join(re.escape(part) for part in re.split(r"(?<=[,:;]) ?", phrase) if part)
    before, after = rf"(?<!{_LETTER})(?<!{_LETTER}-)", rf"(?!{_LETTER})(?!-{_LETTER})"
    if phrase[:1].isdigit():
        before += r"(?<!-)(?<!\d[.,/:])"
    if phrase[-1:].isdigit():
        after += r"(?![.,/:]\d)"
    if not _edge(_LETTER).match(phrase[:1]):
        before = rf"(?<!{_KATAKANA})" if re.match(_KATAKANA, phrase) else ""
    if not _edge(_LETTER).match(phrase[-1:]):
        after = rf"(?!{_KATAKANA})" if re.match(_KATAKANA, phrase[-1:]) else ""
    return _edge(before), re.compile(body, re.IGNORECASE), _edge(after)


def _without_accents(text: str) -> str:
    """Of the same length, so that positions carry over."""
    return text.translate(_ACCENTS)
