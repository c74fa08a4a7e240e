"""One model's comparison in a command that ends, and what it has found so far."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sentinel.app.findings import cache_notice
from sentinel.baseline.bank import Item
from sentinel.baseline.comparison import Comparison
from sentinel.client.results import excerpt
from sentinel.experiments.baseline_questions import Pair
from sentinel.experiments.change import Changes
from sentinel.experiments.comparing import Comparing
from sentinel.monitor.subject import Subject
from sentinel.report.view import Flip


@dataclass(frozen=True, slots=True)
class Compared:
    subject: Subject
    changes: Changes
    comparing: Comparing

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

    def notices(self) -> list[str]:
        subject = self.subject
        cached, epoch = cache_notice(subject.model, subject.client.clock()), subject.server.epoch
        return [cached] * bool(cached) + (epoch.notices() if epoch else [])

    def flips(self) -> list[Flip]:
        return [self._flip(pair) for pair in self.pairs if pair.was_right != pair.is_right and pair.item.is_paired]

    def _flip(self, pair: Pair) -> Flip:
        item, failure = pair.item, pair.result.observations[0].example
        shown = failure or self.subject.client.caller.example(pair.result.calls[-1], "")
        name = item.task.id if item.task else f"{item.seed:012x}"
        before = excerpt(pair.reference.reply_text) if pair.reference else ""
        texts = shown.question, shown.expected, shown.reply, before, shown.note, shown.curl
        return Flip(pair.was_right, item.family.name, item.level, name, *texts)
