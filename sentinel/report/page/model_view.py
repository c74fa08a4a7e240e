"""What the page shows of one model."""

from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote

from sentinel.report.page import scope, standing, timeline
from sentinel.report.page.headline import Headline, headline
from sentinel.report.page.standing import RuleGroup
from sentinel.report.view import ModelStatus, Report


@dataclass(frozen=True)
class ModelPage:
    name: str
    """Empty for the view of all that a report holds."""
    report: Report
    prefix: str = ""
    """Of its anchors, where one file holds the views of several models."""

    @property
    def link(self) -> str:
        return "" if self.prefix else model_link(self.name)

    @property
    def status(self) -> ModelStatus | None:
        return next((it for it in self.report.model_states if it.model == self.name), None)

    @cached_property
    def headline(self) -> Headline:
        return headline(self.report)

    @cached_property
    def groups(self) -> list[RuleGroup]:
        return standing.by_rule(self.report.rules)

    @cached_property
    def alerts(self) -> list[RuleGroup]:
        return [group for group in self.groups if group.alerting]

    @cached_property
    def events(self) -> tuple[list[timeline.TimelineEntry], list[timeline.TimelineEntry]]:
        return timeline.events(self.report, {group.worst.rule for group in self.alerts})

    @cached_property
    def anchored(self) -> set[str]:
        """The rules whose anchor is on a card or in the history. That of any other is on its row."""
        return {group.worst.rule for group in self.alerts} | {past.rule for past in self.report.history}

    @property
    def notices(self) -> list[str]:
        """Less those that the top of the page has."""
        on_top = {*scope.general_notices(self.report)} if self.report.mode == "run" else set()
        on_top |= set(self.report.edits)
        if status := self.status:
            on_top |= {status.paging, *(notice for notice in status.notices if status.why and status.why in notice)}
        return [notice for notice in self.report.notices if notice not in on_top]


def model_link(model: str) -> str:
    """Relative, so that it works behind a proxy that adds a prefix."""
    return f"?model={quote(model, safe='', errors='replace')}"
