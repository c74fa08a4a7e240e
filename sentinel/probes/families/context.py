"""One fact planted at the start, middle or end of a long prompt.

A level is the prompt's length in tokens. The fact stands among look-alike records and the sampled request's own text;
baselines use plain prose. Longer traffic raises the level, and a smaller window lowers it. Each length takes the
positions in turn. An answer counts for its position, for its length and for the two together, so that good recall
elsewhere can't hide a loss at one place.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from random import Random

from sentinel.core.chat import Message, Prompt
from sentinel.core.signals import LENGTHS, PLACES, POSITIONS
from sentinel.core.task import Expected
from sentinel.probes import haystack, invented
from sentinel.probes.trial import Family, Question, Scene, Trial, UnsuitableError, accuracy

_LONG = LENGTHS["5k"]
"""The shortest level in the long-context zone, above 4,096 tokens."""
_DEPTHS = {"start": (0.0, 0.08), "middle": (0.42, 0.58), "end": (0.92, 1.0)}
_USERS_SHARE = 0.75
"""The rest is look-alike records, without which the needle would be the only line of its kind."""
_NAMES = 450

_OPENINGS = ("Here is an archive of notes.", "Read this archive. A question follows it.", "An archive of office notes:")
_ATTRIBUTES = ("locker code", "badge number", "account number", "ticket number", "door code", "parcel number")
_RECORDS = ("The {what} of {who} is {value}.", "{who} has the {what} {value}.", "{who}'s {what} is {value}.")
_QUESTIONS = (
    "According to the archive, what is the {what} of {who}?",
    "What is the {what} of {who} in the archive above?",
    "Use the archive to answer: what is {who}'s {what}?",
)
_SUBJECTS = ("The gardener", "A visitor", "The night porter", "The cook", "A courier", "The caretaker", "A student")
_DEEDS = ("swept", "painted", "walked past", "waited in", "inspected", "tidied", "photographed", "aired")
_ROOMS = ("the hall", "the kitchen", "the courtyard", "the library", "the cellar", "the attic", "the workshop")
_TIMES = ("before lunch", "at dawn", "after the rain", "late in the evening", "during the holidays", "last spring")


@dataclass(frozen=True, slots=True)
class _Needle:
    who: str
    what: str
    value: int
    wording: str

    def record(self, who: str, value: int) -> str:
        return self.wording.format(what=self.what, who=who, value=value)


def _needle(rng: Random, who: str) -> _Needle:
    return _Needle(who, rng.choice(_ATTRIBUTES), rng.randrange(10_000, 100_000), rng.choice(_RECORDS))


def _look_alikes(rng: Random, needle: _Needle, given: list[str], family: list[str]) -> Iterator[str]:
    """Records like the needle, each about a different person and none with its value."""
    for index in count():
        turn, at = divmod(index, len(given))
        value = rng.randrange(10_000, 99_999)
        yield needle.record(f"{given[at]} {family[(at + turn) % len(family)]}", value + (value >= needle.value))


def _prose(rng: Random) -> Iterator[str]:
    while True:
        yield " ".join(rng.choice(words) for words in (_SUBJECTS, _DEEDS, _ROOMS, _TIMES)) + "."


def _build(
    rng: Random, level: str, scene: Scene, needle: _Needle, position: str, filler: Iterator[str], lent: Prompt | None
) -> Question:
    if LENGTHS[level] > scene.max_prompt_tokens:
        raise UnsuitableError(
            f"level {level} needs {LENGTHS[level]} prompt tokens, but the model's window, probes.max_context_tokens "
            f"and the token budget allow {scene.max_prompt_tokens}"
        )
    opening, record = rng.choice(_OPENINGS), needle.record(needle.who, needle.value)
    closing = rng.choice(_QUESTIONS).format(what=needle.what, who=needle.who)
    depth = rng.uniform(*_DEPTHS[position])
    # Lines counted apart can come to a little less than the same lines counted together.
    room = int(LENGTHS[level] * 0.97) - scene.count_tokens(f"{opening}\n\n{record}\n\n{closing}")
    quoted, used = haystack.take(
        haystack.quoted_lines(lent) if lent else iter(()), int(room * _USERS_SHARE), scene.count_tokens
    )
    padding, _ = haystack.take(filler, room - used, scene.count_tokens)
    body = "\n".join(haystack.plant(haystack.interleave(quoted, padding), record, depth))
    message = Message("user", f"{opening}\n\n{body}\n\n{closing}")
    prompt = Prompt((message,), max_tokens=48, temperature=0.0)
    return Question(prompt, Expected("number", str(needle.value)), position, private=bool(quoted))


def _plain(rng: Random, level: str, scene: Scene) -> Question:
    """The only number in plain prose, so that it is missed when a server cuts it out and seldom otherwise."""
    needle = _needle(rng, invented.people(rng, 1)[0])
    return _build(rng, level, scene, needle, rng.choice(("start", "middle")), _prose(rng), None)


def _aim(level: str, scene: Scene) -> tuple[str, tuple[str, ...]]:
    """The position to ask and the slices to score. A burst stays out of any pool that it would fill with one part."""
    if scene.focus in POSITIONS:
        return scene.focus, (f"{level}_{scene.focus}", scene.focus)
    if scene.focus in PLACES and PLACES[scene.focus][0] == level:
        return PLACES[scene.focus][1], (scene.focus,)
    position = POSITIONS[scene.level_turn % len(POSITIONS)]
    # The pair comes first, which tells a replay that the log has all of the trial's lines.
    return position, (f"{level}_{position}", position, level)


def among_look_alikes(rng: Random, level: str, scene: Scene, position: str = "") -> Question:
    """By default the positions go in turn, the middle first, so that even three trials leave none out."""
    given, family = invented.people(rng, _NAMES), invented.places(rng, _NAMES)
    needle = _needle(rng, f"{given.pop()} {family.pop()}")
    lent = scene.sample.prompt if scene.sample else None
    position = position or POSITIONS[(scene.level_turn + 1) % len(POSITIONS)]
    filler = _look_alikes(rng, needle, given, family)
    return _build(rng, level, scene, needle, position, filler, lent)


def _trial(rng: Random, level: str, scene: Scene) -> Trial:
    position, slices = _aim(level, scene)
    answer = yield among_look_alikes(rng, level, scene, position)
    note = f"The fact was at the {position} of about {LENGTHS[level]:,} tokens."
    return [score for slice_ in slices for score in accuracy("context_recall", answer, slice_, note)]


def _fit_level(rng: Random, scene: Scene) -> str:
    sampled = [scene.sample.sizes] if scene.sample else scene.sizes
    seen = rng.choice(sampled).tokens if sampled else 0
    most = min(max(seen, _LONG), scene.max_prompt_tokens)
    return max((level for level in LENGTHS if LENGTHS[level] <= most), key=LENGTHS.__getitem__, default="256")


def _focus_level(scene: Scene) -> str | None:
    level = PLACES[scene.focus][0] if scene.focus in PLACES else None
    return level if level and LENGTHS[level] <= scene.max_prompt_tokens else None


FAMILY = Family(
    name="context",
    summary="One fact planted at the start, middle or end of a long prompt",
    levels=tuple(LENGTHS),
    default_levels=("5k",),
    trial=_trial,
    plain=_plain,
    baseline_levels=("256", "1k", "2k", "5k"),
    fit_level=_fit_level,
    focus_level=_focus_level,
    core=True,
    needs_long_prompts=True,
    borrows_text=True,
)
