"""Simulated models that have limits, or that think, and what their limits truly are."""

from dataclasses import fields, replace
from random import Random

from sentinel.app.limits import FindLimits, axes_named
from sentinel.demo.mind import Mind
from sentinel.probes.axes import AXES
from sentinel.wire.models import ModelInfo
from tests.simulation import MODEL, SimulatedCaller, settings
from tests.virtual_time import clock

STRONG = {"ability": 1.9, "wordiness": 200}
"""It is 85% right at 6 digits and at 8 hops."""


def model(seed=0, accuracy=0.99, window=32_768, **traits):
    mind = Mind(Random(seed), set(), accuracy, seed=seed, **traits)
    return SimulatedCaller(mind, listed=(ModelInfo(MODEL, window, False),), keep_requests=False)


async def find_limits(caller, axes=None, max_tokens=None, **probes):
    running = FindLimits(settings(probes=probes), caller, clock, axes_named(axes), max_tokens)
    await running.run()
    return running


def weakened(caller, axes=AXES):
    """Where it was 85% right on these axes it is now 65% right, and easy questions are as they were."""

    class Weakened(Mind):
        def reach(self, axis, size):
            whole = super().reach(axis, size)
            return whole * (1 - (axis in axes) * 20 / 85 * min((1 - whole) / (1 - 85 / 99), 1))

    return replace(caller, mind=Weakened(**{it.name: getattr(caller.mind, it.name) for it in fields(Mind)}))


def accuracy_at(mind, axis, size):
    """A prompt has 97% of its level's tokens."""
    return mind.skill(AXES[axis].family.name) * mind.reach(axis, size * (0.97 if axis == "context" else 1))


def rungs_off(mind, axis, sizes, holds_to):
    """How many levels an answer is above the truth."""
    return sum(size <= (holds_to or 0) for size in sizes) - sum(accuracy_at(mind, axis, it) >= 0.8 for it in sizes)
