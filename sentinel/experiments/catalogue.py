"""The experiments that `sentinel run` makes on every model that it probes."""

from collections.abc import Callable

from sentinel.experiments.change import Changes
from sentinel.experiments.comparing import Comparing
from sentinel.experiments.families import Families
from sentinel.experiments.fresh import Fresh
from sentinel.experiments.learning import Learning
from sentinel.experiments.liveness import Liveness
from sentinel.experiments.paths import Paths
from sentinel.monitor.experiment import Experiment
from sentinel.monitor.subject import Subject

EXPERIMENTS: tuple[Callable[[Subject], Experiment], ...] = (
    Liveness,
    Families,
    Learning,
    Changes,
    Comparing,
    Fresh,
    Paths,
)
