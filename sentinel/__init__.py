"""Sentinel: a sidecar that tells when the model behind an LLM endpoint reasons badly."""

from typing import TYPE_CHECKING

__all__ = ["ExpectedAnswer", "Grade", "Outcome", "Question", "grade", "limits", "questions"]

if TYPE_CHECKING:
    from sentinel.api import ExpectedAnswer, Grade, Outcome, Question, grade, questions
    from sentinel.app.limits import limits
else:
    # Every process imports this file, and the relay must not carry the probes.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module("sentinel.app.limits" if name == "limits" else "sentinel.api"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
