"""An unfinished recording, kept beside the baseline that it will become."""

import contextlib
import logging
import math
import time
from pathlib import Path

from sentinel.baseline.draft import Draft
from sentinel.core.errors import InputError
from sentinel.store.documents import load_json_model
from sentinel.store.folders import is_folder
from sentinel.store.state import write_atomic

log = logging.getLogger(__name__)

_EVERY, _EVERY_PER_ANSWER = 1.0, 0.001
"""The seconds of answers that a `kill -9` loses. A longer draft is written less often, to keep the cost linear."""


class DraftFile:
    """Lets an interrupted recording resume. It only saves tokens, so a failure to read or write it is not an error."""

    def __init__(self, baseline: Path) -> None:
        self.baseline = baseline
        self.path = (
            baseline / "recording.partial" if is_folder(baseline) else baseline.with_name(f"{baseline.name}.partial")
        )
        self.draft, self._due = Draft(), -math.inf
        if self.path.exists():
            try:
                self.draft = load_json_model(self.path, Draft)
            except InputError as error:
                log.error("%s; the recording begins anew", error)

    def save_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        answers = sum(len(model.answers) for model in self.draft.models.values())
        self._due = time.monotonic() + max(_EVERY, _EVERY_PER_ANSWER * answers)
        with contextlib.suppress(OSError):
            if self.draft.models:
                write_atomic(self.path, self.draft.model_dump_json().encode())
            else:
                self.path.unlink(missing_ok=True)

    def finish(self, model: str) -> None:
        self.draft.models.pop(model, None)
        self.save()
