"""Ollama loads and unloads its models. A probe may load one once, and never brings back one that was unloaded."""

import time
from collections.abc import Iterable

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

    async def look(self, models: Iterable[Model]) -> None:
        """Bring these models up to date. Any other server fails to answer, and is left alone."""
        try:
            loaded = read_loaded(await self._endpoint.get(LOADED_PATH), time.time())
        except CallError as error:
            # Nobody asked for a model to be unloaded when the server went down.
            for model in models if error.kind == "unreachable" else ():
                model.was_loaded = model.unloaded = False
            return
        self.is_there, self.loaded = loaded is not None, loaded or {}
        for model in models:
            is_loaded = tagged(model.name) in self.loaded
            model.was_loaded |= is_loaded
            model.unloaded = self.is_there and model.was_loaded and not is_loaded
            model.traits.listed_window = self.loaded.get(tagged(model.name)) or model.traits.listed_window
