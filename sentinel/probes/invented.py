"""Invented names, so that no question can be answered from memory.

Every name has six letters, so none is part of another. Names drawn together start with different syllables, which
keeps them apart for a small model that copies them. Each kind has its own endings, so kinds never collide.
"""

from random import Random

_STARTS = (
    *("Bal", "Bor", "Cal", "Dar", "Dov", "Fen", "Fal", "Gar", "Gol", "Hal", "Hes", "Jor", "Jas", "Kel", "Kor"),
    *("Lan", "Lum", "Mar", "Mel", "Nor", "Nes", "Pel", "Por", "Ran", "Rul", "Sel", "Sor", "Tam", "Tor", "Val"),
    *("Ven", "Wel", "Wix", "Yar", "Zan", "Zel", "Bim", "Dul", "Fir", "Gum", "Kas", "Lor", "Mod", "Nim", "Tev"),
)
_PEOPLE = ("vek", "iko", "uma", "eth", "ira", "osh", "una", "zio", "wyn", "ako", "ima", "rik")
_PLACES = ("mor", "dun", "via", "vik", "bry", "wic", "oth", "nau", "tia", "opo")
_THINGS = ("bix", "zle", "mub", "tok", "pex", "dax", "zor", "fex", "lix", "quo", "nok", "rax")


def people(rng: Random, count: int) -> list[str]:
    return _draw(rng, count, _PEOPLE)


def places(rng: Random, count: int) -> list[str]:
    return _draw(rng, count, _PLACES)


def things(rng: Random, count: int) -> list[str]:
    """In lower case, like any common noun."""
    return [name.lower() for name in _draw(rng, count, _THINGS)]


def _draw(rng: Random, count: int, endings: tuple[str, ...]) -> list[str]:
    """Distinct names, up to 450. A first syllable comes again only when all have been used."""
    if count > len(_STARTS) * len(endings):
        raise ValueError(f"there are only {len(_STARTS) * len(endings)} invented names of a kind, not {count}")
    starts = rng.sample(_STARTS, min(count, len(_STARTS)))
    offsets = [rng.randrange(len(endings)) for _ in starts]
    rounds = (divmod(index, len(starts)) for index in range(count))
    return [starts[at] + endings[(offsets[at] + turn) % len(endings)] for turn, at in rounds]
