"""What an experiment is given: one model, the client that asks it, and what is known of its server."""

from collections.abc import Callable
from dataclasses import dataclass, field

from sentinel.alerting.engine import Engine
from sentinel.client.client import Client
from sentinel.client.model import Model
from sentinel.core.live import Inspection
from sentinel.monitor.experiment import Experiment
from sentinel.monitor.lifecycle import Lifecycle


@dataclass(eq=False)
class Subject:
    model: Model
    client: Client
    engine: Engine
    server: Lifecycle
    experiments: list[Experiment] = field(default_factory=list)
    on_traffic: list[Callable[[Inspection], bool]] = field(default_factory=list)
    """Each is given the model's live requests, and returns whether there is something to ask at once."""
    peers: int = 1
    """The models that share the budget, this one among them."""
    reserve: float = 0.0
    """The share of the budget that is kept for proving a page."""

    def can_afford(self, tokens: float) -> bool:
        """For a request that a batch finds it needs, beyond what it was admitted for."""
        budget = self.client.budget
        return self.client.once or budget.spent() + tokens <= (1 - self.reserve) * budget.limit

    @property
    def has_turn(self) -> bool:
        """With `probes.interval` off, only a sample gives routine work a turn."""
        return self.client.settings.probes.interval is not None or bool(self.model.samples)
