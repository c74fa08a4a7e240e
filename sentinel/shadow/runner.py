"""Runs one trial and turns it into observations. `run`, `check` and `demo` all go through here."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from random import Random

from sentinel.core.observation import ALL, Clock, Example, Observation, Outcome
from sentinel.core.settings import Settings
from sentinel.core.task import Task
from sentinel.probes.trial import Answer, Question, Scene, Score, Trial, UnsuitableError
from sentinel.shadow.asker import Asker, RefusedError
from sentinel.shadow.calls import CallError
from sentinel.shadow.evidence import example_of
from sentinel.shadow.gate import HaltedError
from sentinel.shadow.results import Call, Plan, Result


class Runner:
    """Questions are built on a worker thread, so that a long prompt doesn't stall the relay."""

    def __init__(self, settings: Settings, asker: Asker, clock: Clock, tasks: Sequence[Task] = ()) -> None:
        self.asker, self.tasks = asker, tasks
        self._settings, self._clock = settings, clock

    async def trial(self, plan: Plan, *, first_only: bool = False) -> Result:
        """With `first_only`, ask the trial's first question and score nothing."""
        rng, scene = Random(plan.seed), self._scene(plan)
        result, asked = Result(plan), []
        with _noting_failure(result):
            result.level = plan.level or await asyncio.to_thread(self._draw_level, plan, rng, scene)
            trial = plan.family.trial(rng, result.level, scene)
            step = await asyncio.to_thread(_advance, trial, None)
            while isinstance(step, Question):
                call = await self.asker.ask(step, result)
                assert call.reply is not None
                asked.append((Answer(step, call.reply, call.grade), call))
                step = [] if first_only else await asyncio.to_thread(_advance, trial, asked[-1][0])
            for score in step:
                shown = next((call for answer, call in asked if answer is score.failure), None)
                self._observe(result, score, shown)
        self._observe_truncation(result)
        return result

    async def screen(self, plan: Plan, allowance: int | None) -> Result:
        """Ask one question for a baseline that is being learnt."""
        result = Result(plan, plan.level)
        with _noting_failure(result):
            await self._ask_plain(result, allowance, self.asker.max_prompt_tokens(plan.target.model))
        return result

    async def compare(self, plan: Plan, allowance: int, control: float) -> Result:
        """Ask one question of a baseline level. What the endpoint once answered and now refuses counts as wrong."""
        result, note = Result(plan, plan.level), ""
        with _noting_failure(result):
            try:
                await self._ask_plain(result, allowance, self.asker.affordable_tokens)
            except RefusedError as error:
                note = f"The baseline's endpoint took such questions, but now {error}."
            call = result.calls[-1]
            if call.grade.outcome is Outcome.TRUNCATED:
                note = f"No answer within the baseline's {allowance} tokens."
            score = Score("accuracy_drop", plan.family.name, float(call.right), control, note=note)
            self._observe(result, score, None if call.right else call)
            result.observations.append(result.observations[-1]._replace(slice=ALL))
        return result

    async def _ask_plain(self, result: Result, allowance: int | None, most_tokens: int) -> None:
        plan = result.plan
        assert plan.family.plain is not None
        # The default scene, so that the question doesn't depend on this process's tokenizer or traffic.
        scene = Scene(tasks=self.tasks, wording=plan.wording)
        question = await asyncio.to_thread(plan.family.plain, Random(plan.seed), plan.level, scene)
        if scene.count_tokens("".join(message.text for message in question.prompt.messages)) > most_tokens:
            raise UnsuitableError(
                f"level {plan.level} is longer than the {most_tokens:,} tokens that the window, "
                "probes.max_context_tokens and probes.tokens_per_hour allow"
            )
        await self.asker.ask(question, result, allowance)

    def _scene(self, plan: Plan) -> Scene:
        model = plan.target.model
        return Scene(
            sample=plan.sample,
            shapes=plan.shapes,
            max_prompt_tokens=self.asker.max_prompt_tokens(model),
            count_tokens=self.asker.counter(model),
            tasks=[plan.task] if plan.task else self.tasks,
            fingerprint=plan.fingerprint,
            focus=plan.focus,
        )

    def _draw_level(self, plan: Plan, rng: Random, scene: Scene) -> str:
        family = plan.family
        if configured := self._settings.probes.levels.get(family.name):
            return rng.choice(configured)
        fitted = family.fit_level(rng, scene) if family.fit_level else None
        return fitted or rng.choice(family.default_levels)

    def _observe(self, result: Result, score: Score, shown: Call | None) -> None:
        example: Example | None = None
        if shown is not None:
            private = self._settings.sampling.text_in_evidence
            # A note may quote any answer of the trial, not only the one that is shown.
            note = score.note if private or not any(call.question.private for call in result.calls) else ""
            example = example_of(shown, note, self.asker.caller, show_private=private)
        model, now = result.plan.target.model, self._clock()
        result.observations.append(
            Observation(score.signal, model, score.slice, score.value, score.control, now, result.level, example)
        )

    def _observe_truncation(self, result: Result) -> None:
        replied = [call for call in result.calls if call.reply is not None and not call.question.clipped]
        if replied:
            cut = [call for call in replied if call.grade.outcome is Outcome.TRUNCATED]
            score = Score("probe_truncation", ALL, len(cut) / len(replied))
            if cut:
                score = replace(score, note=f"No answer within {cut[-1].request.prompt.max_tokens} tokens.")
            self._observe(result, score, cut[-1] if cut else None)


@contextmanager
def _noting_failure(result: Result) -> Iterator[None]:
    try:
        yield
    except CallError as error:
        result.error = error
    except UnsuitableError as error:
        result.skipped = str(error)
    except HaltedError as error:
        result.halted = str(error)


def _advance(trial: Trial, answer: Answer | None) -> Question | list[Score]:
    try:
        return next(trial) if answer is None else trial.send(answer)
    except StopIteration as stop:
        scores: list[Score] = stop.value
        return scores
