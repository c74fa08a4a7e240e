"""Simulated models that have limits, or that think, and what their limits truly are."""

from random import Random

from sentinel.app.limits import FindLimits, axes_named
from sentinel.demo.mind import Mind
from sentinel.probes.axes import AXES
from sentinel.wire.models import ModelInfo
from tests.simulation import MODEL, SimulatedCaller, settings
from tests.virtual_time import clock


def model(seed=0, accuracy=0.99, window=32_768, **traits):
    mind = Mind(Random(seed), set(), accuracy, seed=seed, **traits)
    return SimulatedCaller(mind, listed=(ModelInfo(MODEL, window, False),), keep_requests=False)


async def find_limits(caller, axes=None, max_tokens=None, **probes):
    running = FindLimits(settings(probes=probes), caller, clock, axes_named(axes), max_tokens)
    await running.run()
    return running


def accuracy_at(mind, axis, size):
    """A prompt has 97% of its level's tokens."""
    return mind.skill(AXES[axis].family.name) * mind.reach(axis, size * (0.97 if axis == "context" else 1))


def rungs_off(mind, axis, sizes, holds_to):
    """How many levels an answer is above the truth."""
    return sum(size <= (holds_to or 0) for size in sizes) - sum(accuracy_at(mind, axis, it) >= 0.8 for it in sizes)
