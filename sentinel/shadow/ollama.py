"""Ollama loads and unloads its models. A probe may load one once, and never brings back one that was unloaded."""

import time
from collections.abc import Collection

from sentinel.shadow.endpoint import CallError, Endpoint
from sentinel.shadow.models import Model
from sentinel.wire.models import LOADED_PATH, read_loaded, tagged

UNLOADED = "Ollama has unloaded the model, and probes wait until something else loads it"


class Ollama:
    def __init__(self, endpoint: Endpoint) -> None:
        self.is_there = False
        self.loaded: dict[str, int | None] = {}
        """Each loaded model's window, which Ollama gives at no other time."""
        self._endpoint = endpoint

    async def look(self, models: Collection[Model]) -> None:
        """Bring these models up to date. Any other server fails to answer, and is left alone."""
        try:
            loaded = read_loaded(await self._endpoint.get(LOADED_PATH), time.time())
        except CallError as error:
            if error.kind != "unreachable" and error.status != 404:
                return
            loaded, self.is_there = None, self.is_there and error.kind == "unreachable"
        else:
            self.is_there = loaded is not None
        if loaded is None:
            # Nobody asked for a model to be unloaded when the server went down.
            for model in models:
                model.was_loaded = False
        self.loaded = loaded or {}
        for model in models:
            is_loaded = tagged(model.name) in self.loaded
            # One that it passes on to its cloud is never listed.
            model.was_loaded |= is_loaded
            model.unloaded = model.was_loaded and not is_loaded
            model.has_run &= not model.unloaded
            model.traits.listed_window = self.loaded.get(tagged(model.name)) or model.traits.listed_window
