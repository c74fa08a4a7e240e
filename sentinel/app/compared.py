"""One model's comparison in a command that ends, and what it has found so far."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sentinel.alerting.event import ask_command
from sentinel.app.findings import cache_notice
from sentinel.baseline.bank import Item
from sentinel.baseline.comparison import Comparison
from sentinel.core.covered import Covered
from sentinel.experiments.alone import Alone
from sentinel.experiments.baseline_questions import Pair
from sentinel.experiments.change import Changes
from sentinel.experiments.comparing import Comparing
from sentinel.monitor.cause import CROSSED
from sentinel.monitor.subject import Subject
from sentinel.report.limits import moves
from sentinel.report.view import SmallestFailure


@dataclass(frozen=True, slots=True)
class Compared:
    subject: Subject
    changes: Changes
    comparing: Comparing
    alone: Alone

    @property
    def gate(self) -> Comparison | None:
        """None until it has begun, or if no rule covers the model."""
        epoch = self.subject.server.epoch
        return epoch.comparison if epoch else None

    @property
    def items(self) -> Sequence[Item]:
        return epoch.items if (epoch := self.subject.server.epoch) else ()

    @property
    def problems(self) -> Mapping[str, str]:
        return epoch.problems if (epoch := self.subject.server.epoch) else {}

    @property
    def pairs(self) -> Sequence[Pair]:
        return self.comparing.pairs

    @property
    def covered(self) -> Covered:
        return self.subject.server.covered

    @property
    def fault(self) -> str:
        """What is known of when a failed server fails, in sentences."""
        is_crossing = self.subject.client.caller.crossings.are_recent
        found = [CROSSED.likely if is_crossing else "", self.alone.words, (self.smallest() or ("", ""))[1]]
        return " ".join(filter(None, found))

    def smallest(self) -> tuple[SmallestFailure, str] | None:
        """With its sentences."""
        failed = self.gate.failed if self.gate else None
        if not (failed and (found := self.subject.server.smallest.get(failed.family or ""))):
            return None
        own = (it.result.observations[0].example for it in self.pairs if it.item.family.name == failed.family)
        example = found.example or next(filter(None, own), None)
        url = self.subject.client.settings.upstream.url
        command = ask_command(example.name, self.subject.model.name, url) if example else ""
        words = f"{found.words} Repeat it with: {command}" if command else found.words
        return SmallestFailure(found.shape.name, found.shape.words, command), words

    def notices(self) -> list[str]:
        subject = self.subject
        cached, epoch = cache_notice(subject.model, subject.client.clock()), subject.server.epoch
        left_out = pinned.left_out if (pinned := subject.model.reference.pinned) else {}
        unable = f"Not compared, since the baseline had to leave them out: {', '.join(left_out)}."
        moved = moves(subject.model.reference.recorded_limits, subject.model.reference.own_limits)
        return moved + [cached] * bool(cached) + (epoch.notices() if epoch else []) + [unable] * bool(left_out)
