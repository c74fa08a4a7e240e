"""One logic problem in equivalent forms: does the answer depend on how it is put?

The answer is checked by enumerating every possible world.
"""

from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from typing import NamedTuple

from sentinel.core.observation import ALL
from sentinel.core.task import Expected
from sentinel.probes.families.logic import problems
from sentinel.probes.families.logic.problems import ORIGINAL, Claim, Problem, all_of
from sentinel.probes.fitting import fitted
from sentinel.probes.trial import Answer, Family, Question, Scene, Score, Trial, accuracy, question


class _Level(NamedTuple):
    draw: Callable[[Random], Problem]
    max_tokens: int
    instruction: str = 'Reason briefly, then end with "Answer:" and yes or no.'


class _Form(NamedTuple):
    premises: Sequence[Claim]
    conclusion: Claim


_LEVELS = {
    "relation": _Level(partial(problems.ranking, count=2), 160, "Answer yes or no."),
    "rule1": _Level(partial(problems.chain, links=1), 256, "Answer yes or no."),
    "order4": _Level(partial(problems.ranking, count=4), 384),
    "syllogism": _Level(problems.syllogism, 512),
    "rules3": _Level(partial(problems.chain, links=3), 512),
    "quantifiers": _Level(problems.quantifiers, 512),
    "rules8": _Level(partial(problems.chain, links=8), 1024),
    "tangle35": _Level(partial(problems.tangle, count=35), 4096),
}
_OPENINGS = ("Suppose the following.", "Take these premises as given.", "This is all that we know.")
_QUESTIONS = ("Does it follow that {}?", "Can we conclude that {}?", "Can we be certain that {}?")
_OTHER_FORMS = 2
"""Each further form costs tokens, and adds a chance to differ that the limit doesn't allow for."""


def _form(problem: Problem, name: str) -> _Form:
    *premises, conclusion = (each.get(name, each[ORIGINAL]) for each in (*problem.premises, problem.conclusion))
    return _Form(premises, conclusion)


def _meaning(problem: Problem, form: _Form) -> tuple[int, int]:
    """The worlds that the premises allow, and those among them in which the conclusion fails."""
    allowed = problem.worlds & all_of(premise.worlds for premise in form.premises)
    return allowed, allowed & ~form.conclusion.worlds


def _forms(rng: Random, problem: Problem) -> dict[str, _Form]:
    """The original, then a few forms that mean the same in every possible world."""
    original = _form(problem, ORIGINAL)
    others = {name: _form(problem, name) for premise in problem.premises for name in premise if name != ORIGINAL}
    if len(original.premises) > 1:
        others["premise_order"] = original._replace(premises=original.premises[::-1])
    for name, form in others.items():
        if _meaning(problem, form) != _meaning(problem, original):
            raise AssertionError(f"the {name} form changes the problem")
    return {ORIGINAL: original, **dict(rng.sample(list(others.items()), min(len(others), _OTHER_FORMS)))}


def _problem(rng: Random, level: str, *, follows: bool) -> Problem:
    while True:
        problem = _LEVELS[level].draw(rng)
        allowed, counterexamples = _meaning(problem, _form(problem, ORIGINAL))
        if allowed and follows != bool(counterexamples):
            return problem


def _pose(rng: Random, level: str, scene: Scene) -> list[Question]:
    follows = rng.random() < 0.5
    problem, opening, wording = _problem(rng, level, follows=follows), rng.choice(_OPENINGS), rng.choice(_QUESTIONS)
    expected, (_, max_tokens, instruction) = Expected("yes_no", "yes" if follows else "no"), _LEVELS[level]

    def ask(name: str, form: _Form) -> Question:
        premises = [f"{premise.text[0].upper()}{premise.text[1:]}." for premise in form.premises]
        given = "\n".join(filter(None, (opening, problem.setting, *premises)))
        text = f"{given}\n\n{wording.format(form.conclusion.text)} {instruction}"
        return fitted(question(text, expected, max_tokens=max_tokens, part=name), level, scene)

    return [ask(name, form) for name, form in _forms(rng, problem).items()]


def _inconsistency(answers: list[Answer]) -> list[Score]:
    """Only a yes against a no counts: a reply that takes no side contradicts nothing."""
    sided = [answer for answer in answers if answer.grade.given in ("yes", "no")]
    if len(sided) < 2:
        return []
    right, wrong = (next((answer for answer in sided if answer.right is side), None) for side in (True, False))
    if right is None or wrong is None:
        return [Score("logic_inconsistency", ALL, 0.0)]
    said = (f"{answer.grade.given} in its {answer.question.part.replace('_', ' ')} form" for answer in (right, wrong))
    return [Score("logic_inconsistency", ALL, 1.0, failure=wrong, note=f"One problem got {' and '.join(said)}.")]


def _plain(rng: Random, level: str, scene: Scene) -> Question:
    return _pose(rng, level, scene)[0]


def _trial(rng: Random, level: str, scene: Scene) -> Trial:
    original, *others = _pose(rng, level, scene)
    answers = [(yield original)]
    if not answers[0].scored:
        return []
    for other in others:
        answers.append((yield other))
    return accuracy("logic_accuracy", answers[0]) + _inconsistency(answers)


FAMILY = Family(
    name="logic",
    summary="One logic problem in equivalent forms, such as its contrapositive",
    levels=tuple(_LEVELS),
    default_levels=("order4", "syllogism", "rules3", "quantifiers"),
    trial=_trial,
    plain=_plain,
    baseline_levels=("relation", "order4"),
)
