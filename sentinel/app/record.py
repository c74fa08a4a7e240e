"""Records a baseline: the fingerprints, and then a bank for each family. It goes on from a draft, if there is one."""

import contextlib
import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from random import Random

from sentinel.app.estimate import Cost, mean, question_cost
from sentinel.app.session import MAX_FAILURES, GiveUpError, Session
from sentinel.baseline.bank import Entry, Item, build
from sentinel.baseline.baseline_set import BaselineSet
from sentinel.baseline.body import shaping_fields
from sentinel.baseline.draft import Answered, Draft, ModelDraft
from sentinel.baseline.file import BaselineLevel, ModelBaseline
from sentinel.baseline.level_search import (
    BRIEF_SCREEN,
    FULL_SCREEN,
    NO_CAP,
    RECORDED_CAP,
    RECORDED_PATH_CAP,
    LevelSearch,
    in_order,
)
from sentinel.baseline.limit_search import refined
from sentinel.baseline.merge import other_settings
from sentinel.baseline.prompts import PROMPTS
from sentinel.baseline.task_level import TaskLevel
from sentinel.baseline.thinning import MIN_QUESTIONS, share_that_fits
from sentinel.client.model import Model
from sentinel.client.results import Result
from sentinel.core.chat import Usage
from sentinel.core.errors import InputError
from sentinel.core.limit import Limit
from sentinel.core.observation import Outcome
from sentinel.core.settings import MIN_BASELINE_TRIALS
from sentinel.core.shape import PLAIN
from sentinel.core.task import Task
from sentinel.experiments.climbing import usual_tokens
from sentinel.experiments.learning import LevelQuestion
from sentinel.experiments.listed import Step
from sentinel.probes import grading
from sentinel.probes.axes import AXES, BY_FAMILY
from sentinel.probes.fitting import why_too_long
from sentinel.probes.trial import Family, Question

_TRACES_SHARE, _THINKING_SHARE, _SCREENING_SHARE = 0.1, 0.05, 0.25
"""Of the tokens that are left. Past these, there are fewer fingerprints, and the screening is brief."""
_LIMIT_SHARE, _LONG_LIMIT_SHARE = 0.04, 0.15
"""The most for one of the cheap limits, of the tokens that are left, and for a long one, of --max-tokens."""
_LARGEST_SHAPE = 0.02
"""Of --max-tokens, the most that one shaped question may take."""
_LEAST_QUESTIONS = 7
"""To screen a level and record its fewest, with some to spare."""
_TRACE_TOKENS = 50
_GUESSES, _OVERLAP = 5, 8


class Recorder:
    """For one model. With `trials`, every level gets so many, however costly. All are thinned to fit the tokens."""

    def __init__(self, session: Session, model: Model, draft: Draft | None = None, trials: int | None = None) -> None:
        """Raises InputError if a level that is configured can't be asked."""
        self.notices: list[str] = []
        self.on_answer: Callable[[], None] = lambda: None
        # A twin, so that a new baseline isn't mixed with the pinned one, nor asked with its settings.
        target = replace(model.target, body=shaping_fields(session.settings.upstream.body))
        self.model = Model(
            session.settings.upstream.url, target, BaselineSet(session.settings.baseline, ()), session.clock
        )
        self.model.capabilities = model.capabilities
        self._session, self._draft, self._trials = session, draft or Draft(), trials
        self._asked: set[str] = set()
        self._left_out: dict[str, str] = {}
        self._earlier = defaultdict[tuple[str, str, int | None], deque[Answered]](deque)
        self._guess = cache(self._question_cost)
        self._searches: dict[str, LevelSearch | TaskLevel] = {}
        self._for_others = self._spared = 0
        """The tokens that are kept for other models, and the questions that thinning has left out."""
        most = _LARGEST_SHAPE * session.budget.max_tokens
        self.families = [self._fitted(family, most) for family in in_order(session.baselines.families.values())]
        self._require_levels()

    def estimate(self, *, thinnest: bool = False) -> float:
        """The tokens of a whole recording, or of the `thinnest`."""
        tokens = 0.0 if thinnest else 2 * len(PROMPTS) * _TRACE_TOKENS
        for axis in () if thinnest else filter(None, (BY_FAMILY.get(it.name) for it in self.families)):
            tokens += usual_tokens(self._session.client, self.model, axis)
        # A shape that there are no tokens for is left out.
        for family in (it for it in self.families if it.baseline_levels and not (thinnest and it.is_shaped)):
            cost = self._cost(family)
            wanted = len(self._tasks_of(family)) if family.needs_tasks else self._new_search(family).wanted(cost)
            screened = (BRIEF_SCREEN if thinnest else FULL_SCREEN).shortest
            screened = 0 if family.needs_tasks or family.is_shaped else screened
            tokens += cost * (screened + family.needs_long_prompts + (MIN_QUESTIONS if thinnest else wanted))
        return tokens

    def require_mergeable(self, old: ModelBaseline, source: str) -> None:
        """Raises InputError if the old baseline has families that this recording could neither replace nor join."""
        differences = other_settings(old, ModelBaseline.begin(self.model.target, 0))
        others = [level.probe for level in old.levels if level.probe not in self._session.baselines.families]
        if differences and others:
            raise InputError(
                source,
                f"the baseline of {old.model!r} was recorded with another {' and '.join(differences)}, and its "
                f"{', '.join(others)} would be lost. Use the same settings, record those too, or save to a new file",
            )

    async def record(self, share: float = 1.0) -> ModelBaseline | None:
        """Within this `share` of the tokens that are left. None if no family has a level."""
        self._for_others = round((1 - share) * self._session.budget.left())
        await self.begin()
        head, levels = await self.find_cheap_limits(), []
        # All levels are chosen first, since their costs say how many questions each can have.
        for family in (it for it in self.families if it.needs_tasks):
            await self._try_tasks(family)
        await self._work_on([it for it in (await self.screen()).values() if not it.done], measure=True)
        for search in (self._searches[it.name] for it in self.families):
            level = await self._record_tasks(search) if isinstance(search, TaskLevel) else search.learnt
            levels += [level] if level else []
        if self._spared:
            kept = sum(level.trials for level in levels)
            self.notices.append(
                f"The baseline for {self.model.name!r} was thinned evenly to fit --max-tokens "
                f"{self._session.budget.max_tokens:,}. It has {kept:,} of about {kept + self._spared:,} questions, "
                "so a small fall takes longer to prove."
            )
        if levels:
            # The levels are whole, so nothing that stops this may lose them. `run` finds a limit that is missing.
            with contextlib.suppress(GiveUpError):
                most = min(_LONG_LIMIT_SHARE * self._session.budget.max_tokens, self._room() / 2)
                await self._find_limits(most, long=True)
        recorded = {"levels": tuple(levels), "left_out": self._left_out, "created": time.time()}
        recorded["limits"] = refined(self.limits, levels)
        return head.model_copy(update=recorded) if levels else None

    @property
    def limits(self) -> dict[str, Limit]:
        return self._draft.models[self.model.name].head.limits

    async def begin(self) -> None:
        """Record the fingerprints, or take up the draft's."""
        session, draft, name = self._session, self._draft, self.model.name
        questions = repr(
            (grading.VERSION, [(family.name, family.version) for family in session.baselines.families.values()])
        )
        if draft.questions != questions:
            draft.questions, draft.models = questions, {}
        session.progress(f"fingerprints of {name}", 0, None)
        if not await self._resume():
            head = ModelBaseline.begin(self.model.target, time.time()).model_copy(update={"grader": grading.VERSION})
            fingerprinter = session.client.fingerprinter(self.model, head)
            head = await fingerprinter.record(self.families, _TRACES_SHARE * self._room(), session.client.load)
            if self.model.capabilities.thinks and head.fingerprints:
                session.progress(f"the thinking of {name}", 0, None)
                most = _THINKING_SHARE * self._room()
                thinking = await fingerprinter.record_thinking(PLAIN, most, session.client.load)
                head = head.model_copy(update={"thinking": (thinking,) if thinking else ()})
            draft.models[name] = ModelDraft(head=head)
            self.on_answer()
        if draft.models[name].head.fingerprints is None:
            self.notices.append(
                f"The baseline for {name!r} has no fingerprints: too few of their prompts were answered."
            )

    async def find_cheap_limits(self) -> ModelBaseline:
        """Return the baseline so far, which has no levels yet."""
        await self._find_limits(_LIMIT_SHARE * self._room(), long=False)
        return self._draft.models[self.model.name].head

    async def screen(self) -> dict[str, LevelSearch]:
        """Choose each family's level. A search is done only if there is none, or the draft had all its answers.

        The first goes alone, since it shows what the model's answers cost. Shapes go last and one by one, since each
        avoids what those before it could not do.
        """
        plain = [it for it in self.families if not (it.needs_tasks or it.is_shaped)]
        briefs, searches = self._draft.models[self.model.name].is_brief, dict[str, LevelSearch]()
        for together, unscreened in ((plain[:1], plain), (plain[1:], plain[1:])):
            is_tight = FULL_SCREEN.shortest * sum(map(self._cost, unscreened)) > _SCREENING_SHARE * self._room()
            new = {it.name: self._new_search(it, is_brief=briefs.setdefault(it.name, is_tight)) for it in together}
            searches, self._searches = searches | new, self._searches | new
            await self._work_on([*new.values()], measure=False)
        for family in (it for it in self.families if it.is_shaped):
            owed = sum(it.need.tokens(0) for it in self._searches.values())
            search = self._new_search(self._fitted(family, (self._room() - owed) / _LEAST_QUESTIONS))
            searches[family.name] = self._searches[family.name] = search
            await self._work_on([search], measure=False)
        return searches

    async def answer(self, item: Item, question: Question) -> Result:
        """The reference's answer. With no allowance in the item, it gets the room that it needs."""
        ask = partial(self._session.client.trials.ask, self.model, item.family, item.level, question, item.allowance)
        return await self._session.client.with_room(self.model, ask)

    async def _find_limits(self, max_tokens: float, *, long: bool) -> None:
        """Of the axes whose families are recorded, within so many tokens each."""
        draft, names = self._draft.models[self.model.name], {it.name for it in self.families}
        axes = (it for it in AXES.values() if it.family.name in names and it.family.needs_long_prompts is long)
        wanted = [it for it in axes if it.name not in draft.climbed]
        found = await self._session.find_limits(self.model, wanted, max_tokens)
        known = {climb.axis.name: climb.limit for climb in found if climb.limit.is_known}
        draft.head = draft.head.model_copy(update={"limits": self.limits | known})
        draft.climbed += [it.name for it in wanted]
        if wanted:
            self.on_answer()

    def _fitted(self, family: Family, most: float) -> Family:
        """Without the shapes that the window has no room for, or of which a question takes over `most` tokens."""
        if not family.is_shaped:
            return family
        room, cost = self._session.caller.room_for_shapes(self.model.capabilities), self._session.estimate.tokens
        shapes = map(family.shape_at, family.baseline_levels)
        kept = (it.name for it in shapes if it.within(room) == it and cost(Cost(it.tokens, 1)) <= most)
        return replace(family, baseline_levels=tuple(kept))

    def _require_levels(self) -> None:
        capabilities, levels = self.model.capabilities, self._session.settings.probes.levels
        most = self._session.caller.max_prompt_tokens(capabilities, capabilities.listed_window)
        for family in (it for it in self.families if it.name in levels and not it.needs_tasks):
            for level in family.baseline_levels:
                if why := why_too_long(build(family, level, 0, None), level, most):
                    raise InputError("probes.levels", f"for {family.name}, {why}; raise those, or lower the level")

    def _new_search(self, family: Family, *, is_brief: bool = False) -> LevelSearch:
        session, screen = self._session, BRIEF_SCREEN if is_brief else FULL_SCREEN
        trials = max(self._trials or session.settings.baseline.trials, MIN_BASELINE_TRIALS)
        cap = NO_CAP if self._trials else RECORDED_PATH_CAP if family.path else RECORDED_CAP
        generator = session.baselines.generators[family.name]
        others = [it for it in self._searches.values() if isinstance(it, LevelSearch)]
        draft, by_wording = self._draft.models.get(self.model.name), not self._trials
        limits = draft.head.limits if draft else None
        return LevelSearch(
            family, generator, trials, cap, by_wording=by_wording, screen=screen, others=others, limits=limits
        )

    def _tasks_of(self, family: Family) -> Sequence[Task]:
        return self._session.baselines.tasks_for(self.model.name) if family.needs_tasks else ()

    def _question_cost(self, family: Family) -> Cost:
        if family.needs_tasks and not self._tasks_of(family):
            return Cost()
        level, tasks = family.baseline_levels[-1], self._tasks_of(family)
        return mean([question_cost(build(family, level, seed, None, tasks)) for seed in range(_GUESSES)])

    def _cost(self, family: Family) -> float:
        """Of one question at its hardest level, before any has been asked."""
        return self._session.estimate.tokens(self._guess(family))

    def _room(self) -> int:
        return self._session.budget.left() - self._for_others

    def _share(self) -> float:
        return share_that_fits([search.need for search in self._searches.values()], self._room())

    async def _work_on(self, searches: Sequence[LevelSearch], *, measure: bool) -> None:
        """Unless it is to `measure`, each stops once its level is chosen and the draft has no more answers."""

        def draw(size: int) -> list[Step]:
            steps, cut = list[Step](), set[LevelSearch]()
            # The longest replies go first where there is room to overlap them with the rest.
            longest = sorted(searches, key=lambda it: -(it.allowance or 0))
            for search in longest if size >= _OVERLAP * len(searches) else searches:
                if len(steps) < size:
                    count = min(self._ready(search, measure=measure), size - len(steps))
                    steps += [self._step(search, cut) for _ in range(count)]
            return steps

        await self._session.work_through(self.model, draw)
        for search in searches:
            if search.refused and (name := search.family.name) in self._session.settings.probes.levels:
                raise InputError("probes.levels", f"{name} can't be asked at these levels: {search.why_not}")
            if search.done and search.learnt is None:
                self._leave_out(search.family, search.why_not)

    def _ready(self, search: LevelSearch, *, measure: bool) -> int:
        """How many of its questions may go now, once it has had the draft's answers."""
        while not search.done:
            if earlier := self._earlier[search.family.name, search.level, search.allowance]:
                it = earlier.popleft()
                entry = Entry(it.digest, it.seed, it.wording) if it.digest else None
                search.answered(it.outcome, Usage(it.read, it.written), it.wording, entry)
            elif search.allowance is None:
                return search.at_once
            elif not measure:
                break
            elif affordable := search.need.affordable(self._share()):
                return min(search.at_once, affordable)
            else:
                self._spared += search.left
                search.finish()
        return 0

    def _step(self, search: LevelSearch, cut: set[LevelSearch]) -> Step:
        """`cut` has the searches whose screening had a reply cut off in this round. The others had as little room."""
        question = LevelQuestion(self._session.client, self.model, search, self._asked)

        def take(result: Result) -> None:
            if (
                question.allowance is None
                and not result.problem
                and result.calls[-1].grade.outcome is Outcome.TRUNCATED
            ):
                if search in cut and search.forgives_cuts:
                    return
                cut.add(search)
            if question.entry and question.still_counts and not result.problem:
                self._note(result, question.allowance, question.entry)
            question.take(result)

        doing = "screening" if search.allowance is None else "recording"
        return Step(f"{doing} {search.family.name} {search.level}", question.ask, take)

    async def _resume(self) -> bool:
        """Take up the draft's answers, if the server is still the one that gave them."""
        name, session = self.model.name, self._session
        if (old := self._draft.models.get(name)) is None or old.head.fingerprints is None:
            return False
        is_same_route = not other_settings(old.head, ModelBaseline.begin(self.model.target, 0))
        if not is_same_route or await self._has_changed(old.head):
            self.notices.append(f"The server of {name!r} has changed since the unfinished recording, so it began anew.")
            return False
        for answer in old.answers:
            self._earlier[answer.probe, answer.level, answer.allowance if answer.seed is not None else None].append(
                answer
            )
            self._asked.add(answer.digest)
        session.client.trials.vary_seed(len(old.answers))
        self.notices.append(f"Resumed the recording of {name!r}, with the {len(old.answers):,} answers that it had.")
        return True

    async def _has_changed(self, head: ModelBaseline) -> bool:
        fingerprinter = self._session.client.fingerprinter(self.model, head)
        short = await fingerprinter.check_short(Random(0))
        return bool(short.changed or (await fingerprinter.check_long(short.offset)).changed)

    async def _try_tasks(self, family: Family) -> None:
        """The first few, which show what the rest will cost."""
        earlier = self._earlier[family.name, family.baseline_levels[0], None]
        search = self._searches[family.name] = TaskLevel(family, self._tasks_of(family), earlier)
        await self._ask_tasks(search, lambda: MIN_QUESTIONS - search.need.answered)

    async def _record_tasks(self, search: TaskLevel) -> BaselineLevel | None:
        await self._ask_tasks(search, lambda: search.need.affordable(self._share()))
        self._spared += len(search.waiting)
        search.waiting.clear()
        level, problems = search.learnt(self._session.baselines.generators[search.family.name]), search.problems
        if level is None:
            self._leave_out(search.family, problems[-1] if problems else "the model gets none of them right")
        elif problems:
            self.notices.append(
                f"The baseline for {self.model.name!r} leaves out {len(problems):,} of the tasks: {problems[-1]}."
            )
        return level

    async def _ask_tasks(self, search: TaskLevel, wanted: Callable[[], int]) -> None:
        def take(digest: str, result: Result) -> None:
            if result.problem:
                search.problems.append(result.problem)
            else:
                search.answered(self._note(result, result.calls[-1].request.prompt.max_tokens, Entry(digest)))
            if not search.answers and len(search.problems) >= MAX_FAILURES:
                search.waiting.clear()

        def step(digest: str) -> Step:
            item = Item(search.family, search.level, 0, None, None, 0, task=search.tasks[digest])
            return Step(
                f"recording {search.family.name}", partial(self.answer, item, item.question()), partial(take, digest)
            )

        def draw(size: int) -> list[Step]:
            # What the next ones cost is known only from the answers so far.
            count = min(size, len(search.waiting), wanted(), max(len(search.answers), MIN_QUESTIONS))
            return [step(search.waiting.popleft()) for _ in range(count)]

        await self._session.work_through(self.model, draw, len(search.waiting))

    def _note(self, result: Result, allowance: int | None, entry: Entry) -> Answered:
        call = result.calls[-1]
        answered = Answered(result.family.name, result.level, allowance, *entry, call.grade.outcome, *call.cost)
        self._draft.models[self.model.name].answers.append(answered)
        self.on_answer()
        return answered

    def _leave_out(self, family: Family, why: str) -> None:
        self._left_out[family.name] = why
        self.notices.append(f"The baseline for {self.model.name!r} has no {family.name} level: {why}.")
