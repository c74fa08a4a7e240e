"""`sentinel compare --requests`: a candidate against a live reference, on a file of users' requests."""

import asyncio
import contextlib
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from sentinel.alerting.regression import DEFAULT_LIMIT, pool_limit
from sentinel.app.compare import require_reach, whole_budget
from sentinel.app.session import MAX_FAILURES, GiveUpError, OnProgress, Session, only_model
from sentinel.app.verdict import ModelComparison, Results, decide
from sentinel.client.endpoint import Endpoint
from sentinel.client.model import Model
from sentinel.client.replay import Replayer, is_refusal
from sentinel.client.send import HaltedError
from sentinel.core.cancel import stop_tasks
from sentinel.core.chat import Reply
from sentinel.core.observation import Clock
from sentinel.core.settings import Settings
from sentinel.experiments.agreement import Turn
from sentinel.experiments.replaying import CANDIDATE, Replaying, Replies, Trouble
from sentinel.probes.shapes import ANY_SHAPE
from sentinel.report import comparison, requests
from sentinel.report.view import Report, Side
from sentinel.report.wording import plural
from sentinel.store.rules import load_rules
from sentinel.tasks.request_file import RequestFile
from sentinel.traffic.requests import ANY

DEFAULT_MAX_TOKENS = 10_000_000
_PATIENCE = 15.0
_FIRST = 4
"""So many are in flight at first, and one more for each that is answered, so that a gross fault wastes few."""


class CompareRequests:
    def __init__(
        self,
        settings: Settings,
        endpoint: Endpoint,
        reference: tuple[Settings, Endpoint],
        clock: Clock,
        requests: Path,
        *,
        reference_model: str | None = None,
        limit: float | None = None,
        max_tokens: int | None = None,
    ) -> None:
        self.progress: OnProgress = lambda doing, done, total: None
        self._budget = whole_budget(settings, max_tokens or DEFAULT_MAX_TOKENS)
        sides = (reference, (settings, endpoint))
        self._reference, self._candidate = (Session(own, [ANY_SHAPE], to, clock, self._budget) for own, to in sides)
        self._rules, self._limit = () if limit else load_rules(settings.files.rules), limit or DEFAULT_LIMIT
        self._file, self._wanted = RequestFile(requests, settings.probes.seed), reference_model
        self._found: Replaying | None = None
        self._failure = f"{settings.upstream.url}: the comparison didn't finish: it was interrupted"
        self._is_spent = False
        self._estimated = self._read = self._failures = 0

    async def run(self) -> None:
        """Raises InputError if there is nothing to compare. When cancelled, `report` has what was measured."""
        with contextlib.closing(self._file):
            own, theirs = await self._read_file()
            if self._rules:
                self._limit = pool_limit(self._rules, theirs.name)
            sides = Replayer(self._reference.client, own), Replayer(self._candidate.client, theirs)
            found = self._found = Replaying(*sides, self._limit, shows_text=True)
            try:
                await self._compare(found)
            except GiveUpError as error:
                self._is_spent = error.is_spent
                self._failure = "" if error.is_spent else f"{error.url}: the comparison didn't finish: {error}"
            except HaltedError:
                self._is_spent, self._failure = True, ""
            else:
                self._failure = ""

    def report(self) -> Report:
        found, file, url = self._found, self._file, self._candidate.settings.upstream.url
        names = (found.reference.model.name, found.candidate.model.name) if found else ("", "")
        spent = f"its {self._budget.limit:,} tokens (--max-tokens) ran out" if self._is_spent else ""
        report = Report(
            launch=decide(Results("compare", failure=self._failure or "nothing was compared")),
            mode="compare",
            time=self._candidate.clock(),
            upstream=url,
            models=(names[1],),
            tokens_spent=self._budget.spent(),
            verdict="undecided",
            limit=self._limit,
            reference=Side(self._reference.settings.upstream.url, names[0]),
            candidate=Side(url, names[1]),
        )
        if found is None:
            return report
        gate, result = found.gate, requests.result(found, requests.Source(file.total, file.skipped, file.unreadable))
        failure, spent = (self._failure, spent) if gate.verdict == "undecided" else ("", "")
        words = requests.words(found, result, spent or failure)
        flips = comparison.flips(found.shapes.pairs, self._candidate.caller)
        levels = {it.item.family.name: it.item.level for it in found.shapes.pairs}
        covered = self._candidate.sustained(found.covered) if result.compared else None
        compared = {names[1]: ModelComparison(gate, words=(*words, *self._unread()))}
        return report.model_copy(
            update={
                "launch": decide(Results("compare", compared, failure=failure, out_of_tokens=spent, covered=covered)),
                "notices": (*self._notices(), *requests.notices(found, result)),
                "verdict": gate.verdict,
                "summary": " ".join(words[1:]),
                "requests": result,
                "covered": covered,
                "could_have_missed": comparison.could_have_missed(gate.pool),
                "families": comparison.family_results(gate, levels),
                "lost": tuple(it for it in flips if it.is_lost),
                "gained": tuple(it for it in flips if not it.is_lost),
            }
        )

    def _unread(self) -> list[str]:
        count = self._file.unreadable
        return [f"{plural(count, 'line')} of the file could not be read."] * bool(count)

    def _notices(self) -> Iterator[str]:
        yield from (f"Not read: {fault}." for fault in self._file.faults)
        if more := self._file.unreadable - len(self._file.faults):
            yield f"Not read: {plural(more, 'more line')}."
        yield from (*self._reference.load_notices(), *self._candidate.load_notices())

    async def _read_file(self) -> tuple[Model, Model]:
        """Return the reference's model and the candidate's. The servers are tried first, as a file may be slow."""
        reference, candidate, file = self._reference, self._candidate, self._file
        for session in (candidate, reference):
            await session.registry.list_models()
            require_reach(session, is_reference=session is reference)
        named = [self._wanted] if self._wanted else []
        for _ in file.scan({*reference.registry.listed, *named}):
            self.progress("reading the requests", file.total, None)
            await asyncio.sleep(0)
        given = [it.name for it in candidate.registry.probed() if candidate.settings.probes.models]
        own = await _model(
            reference,
            named or [it for it in given if it in reference.registry.listed] or file.models,
            "--reference-model",
        )
        file.choose(own.name)
        is_there = own.name in candidate.registry.listed or not candidate.registry.listed
        return own, await _model(candidate, given or [own.name] * is_there, "--model")

    async def _compare(self, found: Replaying) -> None:
        """Replies are taken in the order of asking, so that their timing can't move the verdict."""
        flying = deque[tuple[Turn, asyncio.Task[Replies]]]()
        try:
            while True:
                most = min(_FIRST + len(found.agreement.trials), 2 * self._candidate.client.load)
                while len(flying) < most and (turn := self._next(found, [it.draw for it, _ in flying])):
                    flying.append((turn, asyncio.create_task(found.ask(turn.request))))
                if flying:
                    self.progress("comparing requests", len(found.agreement.trials), None)
                    while not (await asyncio.wait([flying[0][1]], timeout=_PATIENCE))[0]:
                        self.progress(
                            f"waiting for replies to {flying[0][0].request.name}", len(found.agreement.trials), None
                        )
                    turn, task = flying.popleft()
                    self._take(found, turn, task.result())
                elif found.shapes.next_cost:
                    self.progress("probing the requests' shapes", len(found.shapes.pairs), None)
                    await found.shapes.ask()
                else:
                    break
        finally:
            await stop_tasks([task for _, task in flying])
        found.finish(self._file.on_offer())

    def _next(self, found: Replaying, flying: list[str]) -> Turn | None:
        while wants := found.agreement.wanted(self._file.on_offer()):
            draw, most = wants[0]
            if flying.count(draw) >= most:
                break
            if (request := self._file.draw(draw)) and (turn := found.agreement.admit(request, draw)):
                return turn
        return None

    def _take(self, found: Replaying, turn: Turn, replies: Replies) -> None:
        if (
            isinstance(first := replies.first, Reply)
            and first.usage
            and first.usage.input
            and not turn.request.prompt.images
        ):
            self._estimated, self._read = self._estimated + turn.request.tokens, self._read + first.usage.input
            self._file.scale = self._read / max(self._estimated, 1)
        if not isinstance(trouble := found.take(turn, replies), Trouble):
            self._failures = 0
            return
        # A server that answers some requests may turn down all those of one kind, and is not down.
        error = trouble.error
        is_choosy = found.agreement.trials and error.status and (turn.draw != ANY or is_refusal(error))
        self._failures += 0 if is_choosy else MAX_FAILURES if error.is_silence else 1
        if self._failures >= 2 * MAX_FAILURES or error.kind in ("auth", "billing", "unreachable"):
            session = self._candidate if trouble.side == CANDIDATE else self._reference
            raise GiveUpError(session.settings.upstream.url, found.words(error))


async def _model(session: Session, names: list[str], flag: str) -> Model:
    """The one that is named, or else the server's only one."""
    model = only_model([*map(session.registry.model, names)] or await session.find_models(flag), flag)
    if info := session.registry.listed.get(model.name):
        model.capabilities.listed_window = info.window
    return model
