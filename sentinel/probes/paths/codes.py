"""Random codes to copy. A reply is so sure that a spoilt one stands out, and its code says whose reply it is."""

import re
from difflib import SequenceMatcher
from itertools import islice
from random import Random

PATH, SHARED_PREFIX = "path_code", "path_shared_prefix"
SAID = "I saw {}."
_MARK = "QX"
_CODE = re.compile(rf"{_MARK}[0-9]{{7}}")
_MOST_LOOKED_UP, _NEAR = 8, 5


def new_code(rng: Random) -> str:
    return f"{_MARK}{rng.randrange(10**6, 10**7)}"


def codes_in(text: str) -> list[str]:
    """Only the first few. It reads every live reply, so it must be quick."""
    return [it[0] for it in islice(_CODE.finditer(text), _MOST_LOOKED_UP)] if _MARK in text else []


def is_only_a_code(text: str) -> bool:
    """Whether it holds nothing but Sentinel's own words."""
    return any(text in (code, SAID.format(code)) for code in codes_in(text))


def is_near(code: str, text: str) -> bool:
    """Whether the text has most of the code, in order."""
    blocks = SequenceMatcher(None, code, text, autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks if block.size > 1) > _NEAR
