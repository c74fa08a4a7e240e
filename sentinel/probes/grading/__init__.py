"""The grader that every family shares."""

from sentinel.probes.grading.grader import grade
from sentinel.probes.grading.visible import visible_text

__all__ = ["grade", "visible_text"]
