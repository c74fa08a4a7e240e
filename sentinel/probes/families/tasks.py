"""The operator's own questions, asked unchanged and then reworded.

`check` asks each once, unchanged. `run` draws one at random and also asks five variants, which feed
`perturbation_drop`. It is skipped if there is no tasks file.
"""

from dataclasses import replace
from random import Random

from sentinel.core.chat import Message, Prompt
from sentinel.core.task import Task
from sentinel.core.tokens import estimate_tokens
from sentinel.probes import haystack, variants
from sentinel.probes.trial import Family, Question, Scene, Trial, UnsuitableError, accuracy, against_control

_WORKING_TOKENS = 256
"""Nothing is known of a task's difficulty, so there is room for a few lines of working."""


def ask(task: Task) -> Question:
    """The task exactly as the operator wrote it."""
    system = (Message("system", task.system),) if task.system else ()
    written = task.request or Prompt((*system, Message("user", task.prompt)))
    allowance = written.max_tokens or _WORKING_TOKENS + 2 * estimate_tokens(task.expected.value)
    prompt = replace(written, max_tokens=allowance, temperature=written.temperature or 0.0)
    return Question(prompt, task.expected, "clean", clipped=bool(written.max_tokens), demands=task.demands)


def _draw(rng: Random, scene: Scene) -> Task:
    if not scene.tasks:
        raise UnsuitableError("there is no task for this model; give a file of them with --tasks")
    return rng.choice(scene.tasks)


def _plain(rng: Random, level: str, scene: Scene) -> Question:
    return ask(_draw(rng, scene))


def _variants(rng: Random, clean: Question) -> list[Question]:
    """Five variants. A new order of the options, where that is safe, takes the place of the mildest."""
    reworded = {
        variant: replace(clean, prompt=variants.reword(rng, variant, clean.prompt, clean.expected), part=variant)
        for variant in variants.VARIANTS
    }
    if reordered := variants.reorder_options(rng, clean.prompt, clean.expected):
        reworded["courtesy"] = replace(clean, prompt=reordered[0], expected=reordered[1], part="order")
    return list(reworded.values())


def _trial(rng: Random, level: str, scene: Scene) -> Trial:
    task = _draw(rng, scene)
    unchanged, limit = ask(task), scene.max_prompt_tokens
    text = "".join([*(message.text for message in unchanged.prompt.messages), *map(str, unchanged.prompt.tools)])
    if haystack.count_up_to(text, limit, scene.count_tokens) > limit:
        raise UnsuitableError(f"task {task.id} is longer than the {limit} prompt tokens allowed")
    clean = yield unchanged
    if not clean.scored:
        return []
    scores = accuracy("task_accuracy", clean, task.group, f"Task {task.id}. {clean.grade.fault}".rstrip())
    for variant in _variants(rng, unchanged) if scene.rewords_tasks and task.prompt else ():
        answer = yield variant
        note = f"Task {task.id} was answered rightly as written, and its {variant.part} variant was not."
        scores += against_control("perturbation_drop", clean, answer, variant.part, note)
    return scores


FAMILY = Family(
    name="tasks",
    summary="Your own questions, asked unchanged and then reworded",
    levels=("own",),
    default_levels=("own",),
    trial=_trial,
    plain=_plain,
    baseline_levels=("own",),
    needs_tasks=True,
)
