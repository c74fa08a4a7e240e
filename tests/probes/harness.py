"""Plays a family's trials against a function that replies, with no runner and no sockets."""

from random import Random

from sentinel.probes.grading import grade
from sentinel.probes.trial import Answer, Scene


def play(family, level, seed, respond, scene=None):
    """Return the answers and scores of one trial, where `respond` maps a Prompt to a Reply."""
    trial, answers = family.trial(Random(seed), level, scene or Scene()), []
    try:
        question = next(trial)
        while True:
            reply = respond(question.prompt)
            answers.append(Answer(question, reply, grade(question.expected, reply)))
            question = trial.send(answers[-1])
    except StopIteration as stop:
        return answers, stop.value
