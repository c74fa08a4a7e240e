"""Finds sentences that have lost their spaces."""

import re
from collections.abc import Iterator

SHORTEST = 17
"""Letters. Below this, "Notwithstanding" would be a sentence."""

_READ = 2000
_LONG = 40
_WORDS = """
about after again all also always an and another answer any are around as ask at away back be because been before
being best better between big both bus but by call came can capital car case change check city come could cost day did
different do does done down during each early end enough even every example few find first five following for found
four from get give go good got great had has have he hello help her here high him his home hour house how if important
in information into is it its just keep know large last late leave left let like line list little long look made make
many may me mean might minute more morning most much must my name need never new next night no noon not now number of
off often old on once one only open or order other our out over own part people place please point problem put question
result right run said same say see set she should show since small so some sorry start station step still such sure
take tell than thank that the their them then there these they thing think this those three through time to today too
total train try two under until up us use very want was water way we weather week well went were what when where which
while who why will with without word work world would year yes yet you your
""".split()  # noqa: SIM905
_WORD = re.compile("|".join(f"{word}s?" if len(word) > 3 else word for word in sorted(_WORDS, key=len, reverse=True)))
_SENTENCE = re.compile(
    rf"(?<![^\n.!?:*])[A-Z\d](?:[A-Za-z\d,'’$%=+*×÷<>()-]|(?<=\d)[./](?=\d)){{{SHORTEST - 1},}}+"
    rf"(?:[.!?:](?![a-z\d/])|(?<=.{{{_LONG}}})$)",
    re.MULTILINE,
)
_ENDLESS_WORD = re.compile("[A-Za-z]{12}")
_OPENERS = ("Th", "It", "I'", "I’", "Iam", "Ican", "You", "We", "He", "She", "Yes", "No,", "Sure", "Sorry", "Please")
# In any language written in Latin letters: one endless word ends a sentence, and another starts the next.
_RUN_ON = re.compile(r"(?<![^\n.!?])(?:(?=[^.!?]{0,200}?[a-zß-ÿ]{10})[A-Z][a-zA-ZÀ-ÿ,']{25,}+[.!?]){2}(?![a-z])")


def spaceless_sentences(prose: str) -> Iterator[tuple[int, int]]:
    """Their spans, before the text's first space and after its last."""
    first, last = prose.find(" ", 0, _READ), prose.rfind(" ")
    ends = {(0, first if first >= 0 else min(len(prose), _READ)), (max(last + 1, len(prose) - _READ), len(prose))}
    for start, end in sorted(ends):
        if end - start < SHORTEST or "://" in prose[start:end]:
            continue
        yield from ((start + s.start(), start + s.end()) for s in _sentences(prose[start:end]))


def _sentences(stretch: str) -> Iterator[re.Match[str]]:
    yield from (found for found in _SENTENCE.finditer(stretch) if _is_english(found[0]))
    yield from (found for found in _RUN_ON.finditer(stretch) if not _is_name_or_list(found[0]))


def _is_name_or_list(run: str) -> bool:
    return 10 * sum(map(str.isupper, run[1:])) > len(run) or 12 * run.count(",") > len(run)


def _is_english(run: str) -> bool:
    """Common words make up most of it, as they do of no compound, identifier or code."""
    letters, lower = sum(map(str.isalpha, run)), run.lower()
    words = _WORD.findall(lower)
    if letters < SHORTEST or len(set(words)) < 4 or _is_name_or_list(run) or not _ENDLESS_WORD.search(run):
        return False
    share = sum(map(len, words)) / letters
    if letters < _LONG:
        return share >= 0.65 and run.startswith(_OPENERS)
    return share >= 0.4 and sum(len(word) > 2 for word in words) >= 4
