"""The simulated model's first token for the fingerprint prompt."""

import re

from sentinel.core.chat import Prompt, Reply, Token
from sentinel.demo.mind import Mind, Solver


def _solve(prompt: Prompt, mind: Mind) -> Reply | None:
    asked = re.fullmatch(r"Which digit comes after (\d)\?", prompt.last_user_text)
    if not asked:
        return None
    digit = str(int(asked[1]) + 1)
    spread = 1.5 if "fingerprint" in mind.faults else 2.5
    texts = (digit, "The", "It", "After", "Seven")
    top = tuple((text, -0.1 - spread * rank - mind.rng.uniform(0, 0.03)) for rank, text in enumerate(texts))
    return Reply(digit, tokens=(Token(*top[0], top),))


SOLVER = Solver("fingerprint", {"fingerprint": "has new weights, so its log-probabilities have moved"}, _solve)
