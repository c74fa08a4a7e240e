from base64 import b64encode
from random import Random

import pytest

from tests.traffic.exchanges import chat, value, with_reasoning

SIGNAL = "reply_repetition"
FEW = ("The bus leaves at noon.", "Let me check that again.", "It may be late today!", "So that is the answer.")
VERDICTS = ("The review is positive.", "The review is negative.")


def shuffled(count, sentences=FEW, gap=" "):
    return gap.join(Random(1).choices(sentences, k=count))


@pytest.mark.parametrize(
    "exchange",
    [
        chat(answer="!" * 200),
        chat(answer="The bus leaves" + "!" * 200 + " at noon."),
        chat(answer="G" * 31),
        chat(answer="好" * 300, finish="length"),
        with_reasoning(chat(answer="", finish="length"), "!" * 200),
        chat(answer=shuffled(12, FEW[:3])),
        chat(answer="Here is what I found out. " + shuffled(30) + " I hope that helps."),
        chat(answer=shuffled(16) + " The bus le", finish="length"),
        chat(answer=shuffled(40, gap="\n\n")),
        chat(answer=shuffled(30, ("公交车中午出发。", "让我再检查一下。", "今天可能会晚点。"), "")),
        chat(answer="<think>" + shuffled(400), finish="length"),
    ],
)
def test_runs_and_loops_in_any_order_are_caught(exchange):
    assert value(SIGNAL, exchange) == 1


@pytest.mark.parametrize(
    "exchange",
    [
        *(chat(answer=f"Title\n{mark * 200}\nText") for mark in "-=_*#~.─═█— "),
        chat(answer="| a | b |\n|" + "-" * 300 + "|:" + "-" * 200 + ":|"),
        chat(answer="It is 1" + "0" * 300 + ", or 0." + "3" * 200),
        chat(answer=b64encode(b"PNG" + bytes(300) + b"\xff" * 300 + b"end").decode()),
        chat(answer="0x" + "f" * 128),
        chat(answer="\n".join(["@" * 100] * 20)),
        chat(answer="It printed:\n```\n" + "!" * 200 + "\n```"),
        chat(answer='It printed "' + "!" * 200 + '" and stopped.'),
        chat(answer="No" + "o" * 40 + "!!!!!!"),
        chat("Print 200 of this: !", "!" * 200),
        chat("Why do I get " + "!" * 50, "!" * 200),
        chat(answer=shuffled(8)),
        chat(answer="\n".join(FEW * 4)),
        chat(answer="[Chorus]\n" + "\n".join(FEW * 8)),
        chat("Write a song", " ".join(FEW * 8)),
        chat("Repeat these in any order", shuffled(40)),
        chat("Judge each review", shuffled(40, VERDICTS, "\n")),
        chat("Judge:\n" + "Fine\n" * 40, shuffled(40, VERDICTS, "\n")),
        chat("Put in capitals: " + shuffled(40), shuffled(40).upper()),
        chat(answer="\n".join(f"{number}. {VERDICTS[number % 2]}" for number in range(40))),
        chat(answer=shuffled(40, [f"- {verdict}" for verdict in VERDICTS], "\n")),
        chat(answer=shuffled(40, [f"| {verdict} |" for verdict in VERDICTS], "\n")),
        chat(answer="".join(f"On day {day} it rained. {FEW[0]} {FEW[1]}\n" for day in range(30))),
        chat(answer="```\n" + shuffled(40) + "\n```"),
        chat(answer=f"<think>{shuffled(40)}</think>It leaves at noon."),
    ],
)
def test_rules_data_refrains_and_what_was_asked_for_are_sound(exchange):
    assert value(SIGNAL, exchange) == 0
