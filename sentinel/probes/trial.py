"""What a probe family is.

A trial is a generator: it yields questions, is sent their graded answers, and returns its scores. `client` owns
the endpoint, the budget, the grading and the evidence, so a family does no I/O and can't fail a request.

A family must keep to these:

- Give each series at most one score per trial, and never let earlier scores choose the level or kind of question that
  a series gets. The bound on false alerts rests on both.
- Mark a question `private` if it holds text from `scene.sample`. It is then sent with that request's routing and
  privacy fields.
- Declare what it needs, such as `needs_tasks` in its `Family`, or `needs_alternatives` in a `Question`. No code outside
  `probes/` may test a family's name.
- Raise `UnsuitableError` with a reason when the endpoint can't serve the trial.
- Raise `version` when the `plain` questions change, so that older baselines are not compared with them.

With `plain` and `baseline_levels`, a family joins baselines and `accuracy_drop`.
"""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from random import Random

from sentinel.core.chat import Message, Prompt, Reply
from sentinel.core.live import Sample, Sizes
from sentinel.core.observation import ALL, Outcome
from sentinel.core.shape import BANDS, Shape, shape_named
from sentinel.core.signals import LENGTHS, PATHS, SHAPES, SIGNALS
from sentinel.core.task import Demand, Expected, Task
from sentinel.core.tokens import TokenCounter, estimate_tokens


class UnsuitableError(Exception):
    """This trial can't be run here. The message, which the operator sees, says why and holds no users' text."""

    def __init__(self, reason: str, *, not_offered: bool = False) -> None:
        super().__init__(reason)
        self.not_offered = not_offered
        """The endpoint lacks a feature that the trial needs. That is no fault, unless the baseline's had it."""


@dataclass(frozen=True, slots=True)
class Scene:
    """What a trial may know of the endpoint and its traffic. Only `focus` depends on earlier scores."""

    sample: Sample | None = None
    """The live request that prompted this trial."""
    sizes: Sequence[Sizes] = ()
    """The sizes of recent samples for this model."""
    max_prompt_tokens: int = 16_000
    """The longest prompt that the window, the settings and the budget allow."""
    count_tokens: TokenCounter = estimate_tokens
    """Corrected by the endpoint's own counts."""
    tasks: Sequence[Task] = ()
    rewords_tasks: bool = True
    focus: str = ""
    """A slice that the scheduler wants more trials of. A trial that heeds it scores no slice that this would bias."""
    wording: int | None = None
    """Which of the family's `wordings` a plain question must have."""
    turn: int = 0
    """How many of the family's trials of this model came before."""
    level_turn: int = 0
    """How many of those had the same level and focus."""
    shortfall: int | None = None
    """The alternatives that a token lately came with, if that was too few for a question that needs them."""


@dataclass(frozen=True, slots=True)
class Question:
    prompt: Prompt
    """The caller fills in the model and the reasoning settings. `max_tokens` is what a direct answer needs."""
    expected: Expected
    part: str = ""
    """Its place in the trial, such as `clean`, `typo` or `hop1`."""
    private: bool = False
    """It holds users' text, so it is sent with the sample's `handling`, and stays out of logs, pages and files, as
    does its reply."""
    needs_alternatives: bool = False
    """It is of no use without all the log-probabilities that its prompt asks for."""
    clipped: bool = False
    """Its reply is meant to be cut at `max_tokens`, so that is not raised and the cut is no truncation."""
    graded: bool = True
    """False if it has no right answer."""
    judge: Callable[[Reply], "Grade"] | None = None
    """Set if the whole reply is judged, and not only its answer."""
    is_repeated: bool = False
    """It is sent twice, and only the second reply counts."""
    demands: tuple[Demand, ...] = ()
    """If there are any, they are what is graded, and `expected` only describes them."""
    shape: Shape | None = None
    """A shaped probe is sent in its shape's API and with its reasoning settings, where it has any."""


def question(text: str, expected: Expected, *, max_tokens: int = 64, part: str = "") -> Question:
    """A question of one user message, to be answered greedily."""
    return Question(Prompt((Message("user", text),), max_tokens=max_tokens, temperature=0.0), expected, part)


def shortfall(question: Question, reply: Reply) -> int | None:
    """The fewest alternatives of any token, if the question needs more. A reply with no text shows nothing."""
    if not (question.needs_alternatives and (reply.tokens or reply.text.strip())):
        return None
    fewest = min((len(token.alternatives) for token in reply.tokens), default=0)
    return fewest if fewest < question.prompt.logprobs else None


@dataclass(frozen=True, slots=True)
class Grade:
    outcome: Outcome
    given: str = ""
    """The answer that the reply gave, in the form of `Expected.value`; empty when it gave none."""
    confidence: float | None = None
    """As the reply stated it, in [0, 1]."""
    fault: str = ""
    """What is wrong with a reply that was judged whole, in a sentence."""
    heeded: bool | None = None
    """True if the reply shows that the server honours the request's JSON format or required call, or has cached its
    prefix. False if it is a sound reply without that."""
    is_crossed: bool = False
    """It holds the code of another request."""


@dataclass(frozen=True, slots=True)
class Answer:
    """A reply that was graded or cut off. An error or a skip ends the trial instead."""

    question: Question
    reply: Reply
    grade: Grade

    @property
    def scored(self) -> bool:
        return self.grade.outcome.scored

    @property
    def right(self) -> bool:
        return self.grade.outcome is Outcome.CORRECT


@dataclass(frozen=True, slots=True)
class Score:
    """One reading of a signal. A trial gives each series at most one, since the detector needs them independent."""

    signal: str
    slice: str
    value: float
    control: float | None = None
    failure: Answer | None = None
    """The answer to show as proof, when this trial counts against the model."""
    note: str = ""
    """What the failure shows, in a sentence."""


def accuracy(signal: str, answer: Answer, slice_: str = ALL, note: str = "") -> list[Score]:
    """The score of one answer, or none when it was cut off."""
    if not answer.scored:
        return []
    return [Score(signal, slice_, float(answer.right), failure=None if answer.right else answer, note=note)]


def against_control(signal: str, control: Answer, answer: Answer, slice_: str = ALL, note: str = "") -> list[Score]:
    """The score of an answer beside its control, or none when either was cut off."""
    if not (control.scored and answer.scored):
        return []
    failure = answer if control.right and not answer.right else None
    return [Score(signal, slice_, float(answer.right), float(control.right), failure, note)]


Trial = Generator[Question, Answer, list[Score]]


@dataclass(frozen=True, slots=True)
class Path:
    """Marks a family that tests a way through the server, and not the model's wit. It is judged apart from the rest."""

    shape: Shape
    """The live requests that contain it go this way. For a shaped family, it is that of the hardest level."""
    how: str
    """How its question is asked, such as `streamed`."""
    suspects: str = ""
    """The parts of a server that a fault on it points to. For a shaped family, shrinking finds them."""
    bases: tuple[str, ...] = ()
    """The simpler paths whose faults it shares."""
    is_costly: bool = False
    needs_samples: bool = False
    is_shaped: bool = False
    """Its questions are shaped probes, and each level is the name of a shape."""
    is_from_traffic: bool = False
    has_code: bool = False
    """Its answer is a random code. Many are asked at once, to find what goes wrong under load."""

    @property
    def advice(self) -> str:
        """For a page."""
        return self.suspects and f"These are easy questions, asked {self.how}. Look at {self.suspects}."


@dataclass(frozen=True, slots=True)
class Family:
    name: str
    summary: str
    levels: tuple[str, ...]
    """Every level, easiest first."""
    default_levels: tuple[str, ...]
    """Those drawn when neither the settings nor traffic choose."""
    trial: Callable[[Random, str, Scene], Trial]
    plain: Callable[[Random, str, Scene], Question] | None = None
    """One clean question at a level, with no users' text: what a baseline measures."""
    baseline_levels: tuple[str, ...] = ()
    """A few cheap levels that a baseline may choose from, easiest first."""
    baseline_trials: int | None = None
    """For a shaped family, the questions that a baseline asks."""
    wordings: int = 1
    """How many ways `plain` can put its question, if it heeds `Scene.wording`. A baseline then measures each."""
    fit_level: Callable[[Random, Scene], str | None] | None = None
    """The level that the scene calls for, or None to draw a default one."""
    focus_level: Callable[[Scene], str | None] | None = None
    """The level that the scene's focus names, if any. It is asked unless the settings leave it out."""
    core: bool = False
    """Core families get most of the budget."""
    version: int = 1
    """Goes up when the questions change, so that an older baseline is not compared with them."""
    needs_tasks: bool = False
    """Its questions are the operator's own, so it runs only with a tasks file, and changes with that file."""
    needs_long_prompts: bool = False
    """Its baseline costs most, and is learnt last."""
    watches_server: bool = False
    """It asks for the server's fingerprints, and not for known answers."""
    borrows_text: bool = False
    """A trial makes use of a sample's text."""
    path: Path | None = None

    @property
    def source(self) -> str:
        return self.name if self.path is None else SHAPES if self.path.is_from_traffic else PATHS

    @property
    def is_shaped(self) -> bool:
        return self.path is not None and self.path.is_shaped

    def has_level(self, level: str) -> bool:
        return shape_named(level) is not None if self.is_shaped else level in self.levels

    def shape_at(self, level: str) -> Shape:
        """That of its questions."""
        if self.path:
            return (shape_named(level) if self.is_shaped else None) or self.path.shape
        tokens = LENGTHS.get(level, 0) if self.needs_long_prompts else 0
        return Shape(context=max(band for band in BANDS["context"] if band <= tokens))

    @property
    def signals(self) -> list[str]:
        """Those of which the catalogue names it as the source."""
        return [name for name, signal in SIGNALS.items() if signal.source == self.source]
