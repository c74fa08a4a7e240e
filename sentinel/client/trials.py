"""Runs one trial: sends its questions, and turns their grades into observations."""

import logging
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from random import Random

from sentinel.baseline.bank import Entry, Item, digest_of
from sentinel.baseline.baseline_set import BaselineSet
from sentinel.baseline.names import QuestionName
from sentinel.client.call import Caller
from sentinel.client.classify import IgnoredError, LostAbilityError
from sentinel.client.endpoint import CallError
from sentinel.client.model import Model, Problem
from sentinel.client.results import Call, Result
from sentinel.client.send import HaltedError
from sentinel.core.live import Sample, Target
from sentinel.core.observation import ALL, UNKNOWN, Clock, Example, Observation, Outcome, Recorded
from sentinel.core.settings import Settings
from sentinel.core.task import Task
from sentinel.probes.fitting import why_too_long
from sentinel.probes.trial import Answer, Family, Question, Scene, Score, Trial, UnsuitableError

log = logging.getLogger(__name__)

_REPEAT_LOG = 300.0


class Trials:
    """A method for each kind of trial. Each ends in one call of `on_result`."""

    def __init__(
        self,
        settings: Settings,
        caller: Caller,
        baselines: BaselineSet,
        clock: Clock,
        on_result: Callable[[Result], None],
    ) -> None:
        self._settings, self._caller, self._baselines, self._clock = settings, caller, baselines, clock
        self._on_result = on_result
        self._seed: int | str | None = settings.probes.seed
        self._started = clock()
        self._grace_ends = self._started + settings.probes.startup_grace
        self._told_of_listing: dict[str, float] = {}

    def vary_seed(self, salt: float) -> None:
        """Ask other questions than the seed alone gives. Call it before the first."""
        if self._seed is not None:
            self._seed = f"{self._seed} {salt}"

    def next_seed(self, model: Model, use: str, *, is_unique: bool = False) -> int:
        """Each use has a stream of seeds, so that a family's questions don't depend on which others are enabled.

        A unique one differs between pods that share `probes.seed`, since the fleet's rules add up their trials.
        """
        use = f"{use} {self._started}" if is_unique else use
        if use not in model.seeds:
            model.seeds[use] = Random(None if self._seed is None else f"{self._seed} {use}")
        return model.seeds[use].getrandbits(48)

    async def probe(
        self, model: Model, family: Family, sample: Sample | None = None, focus: str = "", task: Task | None = None
    ) -> Result:
        """A whole trial of a family: on a sample, on one of the operator's tasks as written, or on generated text."""
        result = self._begin(model, family, "trial", sample.target if sample else model.target)
        result.sample, result.task = sample, task
        await self._play(model, result, focus=focus)
        return self._end(model, result)

    async def probe_at(self, model: Model, family: Family, target: Target) -> Result:
        """A whole trial on generated text, with these settings."""
        result = self._begin(model, family, "trial", target)
        await self._play(model, result)
        return self._end(model, result)

    async def greet(self, model: Model, family: Family) -> Result:
        """One easy question, to show that probes get through."""
        result = self._begin(model, family, "greeting", model.target, family.levels[0])
        await self._play(model, result, first_only=True)
        return self._end(model, result)

    async def ask(
        self,
        model: Model,
        family: Family,
        level: str,
        question: Question,
        allowance: int | None = None,
        *,
        target: Target | None = None,
        max_prompt_tokens: int | None = None,
    ) -> Result:
        """One question that scores nothing, by default with the settings of the model's baseline."""
        result = self._begin(model, family, "record", target or model.baseline_target, level)
        with _noting_failure(result):
            await self._ask_whole(model, result, question, allowance, max_prompt_tokens)
        return self._end(model, result)

    async def cancel(self, model: Model, family: Family, question: Question) -> Result:
        """One question that is cancelled on purpose."""
        result = self._begin(model, family, "cancel", model.baseline_target, family.levels[0])
        result.is_aside = True
        with _noting_failure(result):
            await self._caller.cancel(question, model, result)
        self._on_result(result)
        return result

    async def against_baseline(
        self, model: Model, item: Item, question: Question, control: float, recorded: Recorded
    ) -> Result:
        """One question that scores `accuracy_drop`. An ability that the baseline had, and is now lost, is wrong."""
        assert item.allowance is not None
        result = Result(model.baseline_target, item.family, item.seed, item.level, task=item.task)
        result.generation, note = self._baselines.generation, ""
        with _noting_failure(result):
            try:
                await self._ask_whole(model, result, question, item.allowance)
            except LostAbilityError as error:
                note = f"The baseline's endpoint took such questions, but now {error}."
                note += f" It said: {error.said}" if error.said else ""
            call = result.calls[-1]
            if call.grade.outcome is Outcome.TRUNCATED:
                note = f"No answer within the baseline's {item.allowance} tokens."
                if model.capabilities.thinks:
                    note = f"No answer within {call.request.prompt.max_tokens} tokens."
            score = Score("accuracy_drop", item.family.name, float(call.right), control, note=note or call.grade.fault)
            if call.right or (recorded.is_paired and not recorded.before):
                # A question that the baseline missed as well is no proof of a fall.
                self._score(result, score, None)
            else:
                entry = Entry(digest_of(question), *(() if item.family.needs_tasks else (item.seed, item.wording)))
                name = QuestionName(item.family.name, item.level, item.allowance, result.target.dialect, entry)
                self._score(result, score, call, str(name))
            seen = result.observations.pop()._replace(recorded=recorded)
            pooled = recorded._replace(kind="fresh") if recorded.kind == "large" else recorded
            result.observations += [seen] if item.family.path else [seen, seen._replace(slice=ALL, recorded=pooled)]
        return self._end(model, result)

    def failure(self, result: Result) -> Example:
        """Of one generated question that was built from the result's seed, with the name that asks it again."""
        call = result.calls[-1]
        entry, allowance = Entry(digest_of(call.question), result.seed), call.request.prompt.max_tokens or 1
        name = QuestionName(result.family.name, result.level, allowance, result.target.dialect, entry)
        return self._caller.example(
            call, call.grade.fault or f"It got no answer: {result.problem or 'it was cut off'}.", str(name)
        )

    def listing_failed(self, error: CallError) -> list[Observation]:
        """With no model to probe, the listing is all that shows whether the endpoint can be reached."""
        excused = self._log_error(UNKNOWN, error, error.cause, self._told_of_listing)
        return [] if excused else [self._error(UNKNOWN, ALL, Example(self._clock(), note=error.cause))]

    def _begin(self, model: Model, family: Family, purpose: str, target: Target, level: str = "") -> Result:
        seed = self.next_seed(model, f"{family.name} {purpose}")
        return Result(target, family, seed, level, generation=self._baselines.generation)

    async def _play(self, model: Model, result: Result, *, focus: str = "", first_only: bool = False) -> None:
        """With `first_only`, ask the family's first question and score nothing."""
        rng, asked = Random(result.seed), []
        scene = Scene(
            sample=result.sample,
            sizes=() if first_only else model.sizes(self._clock()),
            max_prompt_tokens=self._caller.max_prompt_tokens(
                model.capabilities, model.capabilities.window(result.target)
            ),
            count_tokens=self._caller.counter(model.capabilities),
            tasks=[result.task] if result.task else self._baselines.tasks_for(model.name),
            rewords_tasks=result.task is None,
            focus=focus,
            turn=model.turns[result.family.name],
            shortfall=model.capabilities.shortfall(result.target),
        )
        model.turns[result.family.name] += not first_only
        with _noting_failure(result):
            result.level = result.level or self._draw_level(model, result.family, rng, scene)
            kind = result.family.name, result.level, focus
            scene = replace(scene, level_turn=model.level_turns[kind])
            model.level_turns[kind] += not first_only
            trial = result.family.trial(rng, result.level, scene)
            step = _advance(trial, None)
            while isinstance(step, Question):
                call = await self._ask(step, model, result)
                assert call.reply is not None
                asked.append((Answer(step, call.reply, call.grade), call))
                step = [] if first_only else _advance(trial, asked[-1][0])
            for score in step:
                self._score(result, score, next((call for answer, call in asked if answer is score.failure), None))
        if result.not_offered:
            model.capabilities.levels_not_offered.learn(result.family.name, result.level)
        if replied := [call for _, call in asked if not call.question.clipped]:
            cut = [call for call in replied if call.grade.outcome is Outcome.TRUNCATED]
            note = f"No answer within {cut[-1].request.prompt.max_tokens} tokens." if cut else ""
            score = Score("probe_truncation", ALL, len(cut) / len(replied), note=note)
            self._score(result, score, cut[-1] if cut else None)

    def _draw_level(self, model: Model, family: Family, rng: Random, scene: Scene) -> str:
        """A level that is not offered gives its turn to another, so that the family still gets its trials."""
        lacking = model.capabilities.levels_not_offered.in_force(family.name)
        configured = self._settings.probes.levels.get(family.name)
        focused = family.focus_level(scene) if family.focus_level else None
        if focused and focused in (configured or family.levels) and focused not in lacking:
            return focused
        fitted = family.fit_level(rng, scene) if family.fit_level and not configured else None
        if fitted and fitted not in lacking:
            return fitted
        levels = configured or model.reference.routine_levels(family)
        return rng.choice([level for level in levels if level not in lacking] or levels)

    async def _ask_whole(
        self, model: Model, result: Result, question: Question, allowance: int | None, max_tokens: int | None = None
    ) -> None:
        if why := why_too_long(
            question, result.level, max_tokens or self._caller.affordable_tokens(model.capabilities)
        ):
            raise UnsuitableError(why)
        await self._ask(question, model, result, allowance, strict=True)

    async def _ask(
        self, question: Question, model: Model, result: Result, allowance: int | None = None, *, strict: bool = False
    ) -> Call:
        try:
            call = await self._caller.ask(question, model, result, allowance, strict=strict)
        except LostAbilityError:
            result.lost_ability = True
            self._require_current(result)
            raise
        self._require_current(result)
        return call

    def _require_current(self, result: Result) -> None:
        if result.generation != self._baselines.generation:
            raise HaltedError("the tasks or the baseline changed during the trial")

    def _score(self, result: Result, score: Score, shown: Call | None, name: str = "") -> None:
        # A note may quote any answer of the trial, not only the one that is shown.
        note = score.note if self._settings.sampling.text_in_evidence or not result.is_private else ""
        example = self._caller.example(shown, note, name) if shown else None
        scored = score.signal, result.target.model, score.slice, score.value, score.control
        load = max((call.load for call in result.calls), default=0)
        result.observations.append(Observation(*scored, self._clock(), result.level, example, load=load))

    def _end(self, model: Model, result: Result) -> Result:
        """Note whether probes get through, and hand the result on."""
        family, error, now = result.family.name, result.error, self._clock()
        is_answered = result.lost_ability or any(call.reply for call in result.calls)
        if (error or is_answered) and model.routes.note(result.target, error):
            result.error, result.halted = None, "upstream.probe_path doesn't answer, so probes follow the traffic"
        elif error:
            model.problems[family, result.level] = Problem(result.problem, True, now)
            # A family has a slice of its own only while others get through, so that one outage is one alert.
            slices = [ALL] if model.failing else [ALL, family]
            if not (model.failing and result.calls and result.calls[-1].started < model.failed_at):
                model.failures, model.failed_at = model.failures + 1, now
            model.failure, model.missing = result.problem, error.status == 404
            result.failures = model.failures
            if not self._log_error(model.name, error, result.problem, model.told):
                example = Example(now, family, note=result.problem)
                result.observations += [self._error(model.name, slice_, example) for slice_ in slices]
        else:
            if is_answered:
                self._answered(model, family)
                result.observations += [self._error(model.name, slice_, None) for slice_ in (ALL, family)]
            if result.skipped:
                model.problems[family, result.level] = Problem(result.skipped, False, now)
            elif not result.halted:
                model.problems.pop((family, result.level), None)
        model.last_problem = result.problem
        self._on_result(result)
        return result

    def _answered(self, model: Model, family: str) -> None:
        """An answer ends its own family's errors, and after an outage everyone's."""
        ended = [key for key, it in model.problems.items() if it.is_error and (key[0] == family or model.failures > 1)]
        for key in ended:
            del model.problems[key]
        model.failures, model.missing, model.last_seen, self._grace_ends = 0, False, self._clock(), 0.0
        model.last_answer = model.last_seen

    def _error(self, model: str, slice_: str, failure: Example | None) -> Observation:
        return Observation("probe_errors", model, slice_, float(bool(failure)), time=self._clock(), example=failure)

    def _log_error(self, model: str, error: CallError, problem: str, told: dict[str, float]) -> bool:
        """Return whether the error is excused, since the endpoint may still be coming up."""
        now = self._clock()
        starting = now < self._grace_ends and error.kind in ("unreachable", "busy", "timeout")
        if now >= told.get(error.kind, -math.inf) + _REPEAT_LOG:
            told[error.kind] = now
            if starting:
                log.info("waiting for the endpoint to come up: %s", problem)
            else:
                what = "asking the endpoint for its models" if model == UNKNOWN else f"a probe of model {model}"
                log.warning("%s failed: %s", what, problem)
        return starting


@contextmanager
def _noting_failure(result: Result) -> Iterator[None]:
    try:
        yield
    except CallError as error:
        result.error = error
    except UnsuitableError as error:
        result.not_offered = error.not_offered
        result.ignored = error.ability if isinstance(error, IgnoredError) else ""
        result.skipped = f"not offered: {error}" if error.not_offered else str(error)
    except HaltedError as error:
        result.halted = str(error)


def _advance(trial: Trial, answer: Answer | None) -> Question | list[Score]:
    try:
        return next(trial) if answer is None else trial.send(answer)
    except StopIteration as stop:
        scores: list[Score] = stop.value
        return scores
