"""The name of a baseline's question: short enough for a notification, and all that it takes to ask it again."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

from sentinel.baseline.bank import Entry, build, by_digest, digest_of
from sentinel.core.task import Task
from sentinel.probes.lookup import family_named
from sentinel.probes.trial import Family, Question
from sentinel.wire.catalogue import DIALECTS

_NAME = re.compile(
    r"([\w.-]{1,999})/([\w.-]{1,999})/([1-9]\d{0,6})/(\w{1,20})/([\da-f]{10}(?:/[\da-f]{1,16}){0,2})", re.ASCII
)
_OTHER_VERSION = "this version of Sentinel doesn't build that question; check the name, or use the version that gave it"


class QuestionName(NamedTuple):
    family: str
    level: str
    allowance: int
    dialect: str
    entry: Entry

    def __str__(self) -> str:
        return "/".join(map(str, self))

    @classmethod
    def parse(cls, written: str) -> Self:
        """Raises ValueError."""
        found = _NAME.fullmatch(written.strip())
        if not found or found[4] not in DIALECTS:
            raise ValueError("this is not a question's name; copy all of it from the alert or the status page")
        return cls(found[1], found[2], int(found[3]), found[4], Entry.parse(found[5]))

    def build(self, tasks: Sequence[Task]) -> tuple[Family, Question]:
        """Raises ValueError unless it comes out exactly as it was asked."""
        family, (digest, seed, wording) = family_named(self.family), self.entry
        if not (family and family.plain and family.has_level(self.level) and (wording or 0) < family.wordings):
            raise ValueError(_OTHER_VERSION)
        if family.needs_tasks:
            if (task := by_digest(family, tasks).get(digest)) is None:
                raise ValueError("this is one of your own questions; pass the file that has it, unchanged, as --tasks")
            tasks = [task]
        question = build(family, self.level, seed or 0, wording, tasks)
        if digest_of(question) != digest:
            raise ValueError(_OTHER_VERSION)
        return family, question
