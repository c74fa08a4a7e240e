"""The simulated model's log-probabilities, which stand for its weights."""

import math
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


def with_logprobs(text: str, prompt: Prompt, mind: Mind) -> Reply:
    """How sure it is of each word depends on the prompt, the seed and the fault."""
    if not prompt.logprobs:
        return Reply(text)
    luck, tokens = mind.luck(f"{prompt.last_user_text} {'fingerprint' in mind.faults}"), []
    for word in re.findall(r"\s*\S+", text):
        sure = luck.uniform(0.45, 0.95)
        others = zip((" the", " it", " so", " not"), (0.5, 0.25, 0.12, 0.06), strict=True)
        top = ((word, math.log(sure)), *((other, math.log((1 - sure) * share)) for other, share in others))
        tokens.append(Token(*top[0], top))
    return Reply(text, tokens=tuple(tokens))


SOLVER = Solver("fingerprint", {"fingerprint": "has new weights, so its log-probabilities have moved"}, _solve)
