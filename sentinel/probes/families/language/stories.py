"""A running count, told in five languages. Every number is at least 2, so plurals always fit."""

from collections.abc import Mapping
from random import Random
from typing import NamedTuple


class _Telling(NamedTuple):
    start: str
    gain: str
    loss: str
    doubling: str
    question: str


class _Voice(NamedTuple):
    connectives: tuple[str, str, str]
    space: str
    instruction: str


_VOICES = {
    "en": _Voice(("Then", "After that,", "Later,"), " ", "Show your working briefly, and end with the result."),
    "zh": _Voice(("接着", "随后", "后来"), "", "请简要写出计算过程，最后给出答案。"),
    "es": _Voice(("Luego", "Después", "Más tarde"), " ", "Explica brevemente el cálculo y termina con el resultado."),
    "de": _Voice(("Dann", "Danach", "Später"), " ", "Zeige kurz den Rechenweg und nenne am Ende das Ergebnis."),
    "ja": _Voice(("次に", "その後", "しばらくして"), "", "計算の過程を簡潔に示し、最後に答えを書いてください。"),
}
LANGUAGES = {"en": "English", "zh": "Chinese", "es": "Spanish", "de": "German", "ja": "Japanese"}

_SETTINGS: tuple[Mapping[str, _Telling], ...] = (
    {
        "en": _Telling(
            "There are {n} passengers on a train.",
            "{then} {n} people get on.",
            "{then} {n} people get off.",
            "{then} the number of passengers doubles.",
            "How many passengers are on the train now?",
        ),
        "zh": _Telling(
            "一列火车上有{n}名乘客。",
            "{then}有{n}人上车。",
            "{then}有{n}人下车。",
            "{then}乘客人数翻了一倍。",
            "现在车上有多少名乘客？",
        ),
        "es": _Telling(
            "En un tren viajan {n} pasajeros.",
            "{then} suben {n} personas.",
            "{then} se bajan {n} personas.",
            "{then} el número de pasajeros se duplica.",
            "¿Cuántos pasajeros hay ahora en el tren?",
        ),
        "de": _Telling(
            "In einem Zug sind {n} Fahrgäste.",
            "{then} steigen {n} Personen ein.",
            "{then} steigen {n} Personen aus.",
            "{then} verdoppelt sich die Zahl der Fahrgäste.",
            "Wie viele Fahrgäste sind jetzt im Zug?",
        ),
        "ja": _Telling(
            "電車に乗客が{n}人乗っています。",
            "{then}、{n}人が乗ってきました。",
            "{then}、{n}人が降りました。",
            "{then}、乗客の数が2倍になりました。",
            "今、電車には何人の乗客がいますか。",
        ),
    },
    {
        "en": _Telling(
            "A shop has {n} books in stock.",
            "{then} it receives {n} more books.",
            "{then} it sells {n} books.",
            "{then} it doubles its stock.",
            "How many books does the shop have now?",
        ),
        "zh": _Telling(
            "一家书店有{n}本书。",
            "{then}又进了{n}本。",
            "{then}卖出了{n}本。",
            "{then}库存翻了一倍。",
            "书店现在有多少本书？",
        ),
        "es": _Telling(
            "Una librería tiene {n} libros.",
            "{then} recibe {n} libros más.",
            "{then} vende {n} libros.",
            "{then} duplica sus existencias.",
            "¿Cuántos libros tiene ahora la librería?",
        ),
        "de": _Telling(
            "Eine Buchhandlung hat {n} Bücher auf Lager.",
            "{then} bekommt sie {n} weitere Bücher.",
            "{then} verkauft sie {n} Bücher.",
            "{then} verdoppelt sie ihren Bestand.",
            "Wie viele Bücher hat die Buchhandlung jetzt?",
        ),
        "ja": _Telling(
            "ある書店に本が{n}冊あります。",
            "{then}、{n}冊入荷しました。",
            "{then}、{n}冊売れました。",
            "{then}、在庫が2倍になりました。",
            "今、書店には本が何冊ありますか。",
        ),
    },
    {
        "en": _Telling(
            "A team starts a game with {n} points.",
            "{then} it wins {n} points.",
            "{then} it loses {n} points.",
            "{then} its score doubles.",
            "How many points does the team have at the end?",
        ),
        "zh": _Telling(
            "游戏开始时，某队有{n}分。",
            "{then}该队得了{n}分。",
            "{then}该队被扣了{n}分。",
            "{then}该队的分数翻了一倍。",
            "该队最后有多少分？",
        ),
        "es": _Telling(
            "Un equipo empieza una partida con {n} puntos.",
            "{then} gana {n} puntos.",
            "{then} pierde {n} puntos.",
            "{then} su puntuación se duplica.",
            "¿Cuántos puntos tiene el equipo al final?",
        ),
        "de": _Telling(
            "Ein Team beginnt ein Spiel mit {n} Punkten.",
            "{then} gewinnt es {n} Punkte.",
            "{then} verliert es {n} Punkte.",
            "{then} verdoppelt sich seine Punktzahl.",
            "Wie viele Punkte hat das Team am Ende?",
        ),
        "ja": _Telling(
            "あるチームが持ち点{n}点でゲームを始めました。",
            "{then}、{n}点を獲得しました。",
            "{then}、{n}点を失いました。",
            "{then}、持ち点が2倍になりました。",
            "最終的にチームの持ち点は何点ですか。",
        ),
    },
)
_CEILING = 999
"""Counts stay below a thousand, whose separator differs between the languages."""


def _step(rng: Random, count: int, largest: int, *, may_double: bool) -> tuple[str, int, int]:
    """What happens, the number that it names, and the count after it."""
    amount = rng.randint(2, largest)
    after = {"gain": count + amount, "loss": count - amount} | ({"doubling": 2 * count} if may_double else {})
    kind = rng.choice([kind for kind, result in after.items() if 2 <= result <= _CEILING])
    return kind, amount, after[kind]


def story(rng: Random, length: int, largest: int) -> tuple[dict[str, str], int]:
    """One problem's text in each language, and its answer."""
    setting, offset = rng.choice(_SETTINGS), rng.randrange(3)
    count = start = rng.randint(largest // 2, 2 * largest)
    steps: list[tuple[str, int]] = []
    for _ in range(length):
        kind, amount, count = _step(rng, count, largest, may_double=bool(steps) and steps[-1][0] != "doubling")
        steps.append((kind, amount))

    def tell(telling: _Telling, voice: _Voice) -> str:
        events = (
            getattr(telling, kind).format(then=voice.connectives[(offset + at) % 3], n=amount)
            for at, (kind, amount) in enumerate(steps)
        )
        return f"{voice.space.join((telling.start.format(n=start), *events, telling.question))}\n{voice.instruction}"

    return {language: tell(setting[language], _VOICES[language]) for language in LANGUAGES}, count
