import pytest

from tests.traffic.exchanges import chat, value

SIGNAL = "reply_degenerate"
PROSE = "The quarter went well for the team, and the board was glad to hear of it. "


@pytest.mark.parametrize(
    "exchange",
    [
        chat(answer=""),
        chat(answer=" \n"),
        chat(answer="<think>hm</think>"),
        chat(answer=PROSE + "the " * 100),
        chat(answer=PROSE * 12 + "Done."),
        chat(answer=PROSE * 5 + "The qu", finish="length"),
        chat(answer="!" * 400, finish="length"),
        chat(answer="<think>" + "Wait, let me check. " * 40, finish="length"),
        chat(answer="The caf\ufffd is open."),
        chat(answer=PROSE + "The结果 is good."),
        chat(answer="positive\n" * 300),
        chat(answer="positive\n" * 40, finish="length"),
        chat(answer=PROSE + "It is очень good, and quiteхорошо."),
    ],
)
def test_empty_looping_and_garbled_replies_are_caught(exchange):
    assert value(SIGNAL, exchange) == 1


@pytest.mark.parametrize(
    "exchange",
    [
        chat(answer=PROSE * 3),
        chat(answer="".join(f"| row {number} | none | none | none | none | none | none |\n" for number in range(90))),
        chat(answer="[" + "0, " * 300 + "0]"),
        chat("Classify these", "[" + ", ".join(['{"label": "negative"}'] * 20) + "]"),
        chat("Label each line", "positive\n" * 40),
        chat("Label each one", "positive, " * 40),
        chat("An empty table", "| TBD | TBD | TBD | TBD |\n" * 15),
        chat("Placeholders", "```html\n<ul>\n" + '  <li class="item">Placeholder</li>\n' * 10 + "</ul>\n```"),
        chat(answer="Title\n" + "=" * 400),
        chat("Repeat hello for me", "hello " * 100),
        chat("Fix the case: " + "hello " * 100, "hello " * 100),
        chat("What is caf\ufffd?", "The caf\ufffd is a café."),
        chat(answer="In UTF-8, a bad byte shows as \ufffd."),
        chat(answer="It is a caf\ufffd", finish="length"),
        chat(answer=PROSE + "Tokyo (東京) is large, naïve ΔT is 5 µm 😀."),
        chat(answer="我们用Python写这个程序，因为它很简单。"),
        chat("Explain 结果", PROSE + "The结果 is good."),
        chat(answer=PROSE + "```\nname = 'ab结果'\n```"),
    ],
)
def test_repetition_and_scripts_with_a_reason_are_sound(exchange):
    assert value(SIGNAL, exchange) == 0


@pytest.mark.parametrize(
    "exchange",
    [
        chat(answer=None, calls=[("f", "{}")]),
        chat(answer="", finish="length"),
        chat(answer="", finish="content_filter"),
        chat(answer="", messages=[{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello."}]),
        chat(answer="")._replace(
            target="/v1/completions",
            request=b'{"model": "m", "prompt": "x = 1"}',
            reply=[b'{"choices": [{"text": "", "finish_reason": "stop"}]}'],
        ),
    ],
)
def test_an_empty_reply_with_a_reason_is_not_judged(exchange):
    assert value(SIGNAL, exchange) is None
