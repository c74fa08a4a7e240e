"""Shorthand for playing the core families against their simulated solvers."""

from random import Random
from statistics import fmean

from sentinel.core.chat import Message, Prompt, Reply
from sentinel.core.live import Sample, Sizes, Target
from sentinel.demo.mind import Mind
from tests.probes.harness import play


def simulated(solver, *faults, accuracy=1.0):
    mind = Mind(Random(0), set(faults), accuracy)
    return lambda prompt: solver.solve(prompt, mind)


def constant(text, finish="stop"):
    return lambda prompt: Reply(text, finish=finish)


def sample(text=None, reply="", *, system="", sizes=None, **fields):
    messages = (*([Message("system", system)] if system else []), Message("user", text))
    prompt = None if text is None else Prompt(messages, **fields)
    target = Target("m", "chat", "/v1/chat/completions")
    return Sample(target, sizes or Sizes(), 0.0, prompt, Reply(reply) if prompt else None)


def answers_of(family, level, respond, trials, scene=None):
    return [answer for seed in range(trials) for answer in play(family, level, seed, respond, scene)[0]]


def scores_of(family, level, respond, trials, scene=None):
    return [score for seed in range(trials) for score in play(family, level, seed, respond, scene)[1]]


def means(scores, signal):
    """The mean value and the mean control of each slice."""
    slices = {}
    for score in scores:
        if score.signal == signal:
            slices.setdefault(score.slice, []).append(score)
    return {
        name: (fmean(score.value for score in group), fmean(score.control or 0 for score in group))
        for name, group in slices.items()
    }
