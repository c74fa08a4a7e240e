"""Replies in the styles of capable models. All are written for these tests, and none is a recording."""

import pytest

from sentinel.core.chat import Reply
from sentinel.core.observation import Outcome
from sentinel.core.task import Expected
from sentinel.probes.grading import grade
from tests.probes.grading.test_grader import BOSS, CITY, NO, UNKNOWN, YES, cases, number, outcome

COLOUR = Expected("choice", "B", ("red", "green", "blue", "black"))
PAIR = Expected("json", "[1, 2]")

DISMISSALS = cases(
    (
        number(38),
        "They have 38 coins in total. The information about Korzio's 17-minute walk is irrelevant.",
        "Together they have 38 coins.\n\n(The detail about Korzio walking for 17 minutes isn't relevant.)",
        "They have 38 coins in total.\n\nKorzio's 17-year-old bicycle doesn't affect the answer.",
        "They have 38 coins. The fact that Korzio read a book with 17 chapters is not relevant to the question.",
        "So they have 38 coins. (Her brother's age, 12, doesn't matter here.)",
        "They have 38 coins. Her brother's age, 12, has no bearing on it.",
        "They have 38 coins; the walk of 17 minutes is a distraction.",
        "They have 38 coins. It doesn't matter that the bicycle is 17 years old.",
        "They have 38 coins, ignoring that the bicycle is 17 years old.",
        "The 17-minute walk is irrelevant, so they have 38 coins.",
        "The 17-minute walk doesn't change the total of 38.",
        "Ignoring the 17-minute walk, they have 38 coins.",
        "They have 38 coins. Don't confuse it with Golaka's code, which is 51234.",
        "They have 38 coins. The 17-minute walk isn't part of the calculation.",
        "They have 38 coins. Korzio's 17 minutes of walking don't count.",
        "They have 38 coins.\n\nIrrelevant detail: the 17 chapters.",
        "Ignoring the walk they have 38 coins.",
        "The total is 38 and the 17 chapters are irrelevant.",
        "Tienen 38 monedas. El paseo de 17 minutos es irrelevante.",
        "Sie haben 38 Münzen. Die 17 Minuten spielen keine Rolle.",
    ),
    (NO, "No, it doesn't matter.", "No it is irrelevant"),
)

ANSWER_FIRST = cases(
    (
        number(178377),
        "4821 × 37 = **178,377**\n\nHere's the breakdown:\n- 4821 × 30 = 144,630\n- 4821 × 7 = 33,747",
        "4821 × 37 = 178,377\n\nHere's the breakdown:\n- 4821 × 30 = 144,630\n- 4821 × 7 = 33,747",
    ),
    (
        number(42),
        "Mia has 42 apples left after giving 8 to Tom.",
        "Mia has 42 apples left after she gave 5 to Tom and 3 to Ann.",
        "Por lo tanto, a Ana le quedan 42 manzanas después de regalar 8.",
        "Anna hat also noch 42 Äpfel, nachdem sie 8 verschenkt hat.",
        "She had 50 and after giving away 8 she has 42.",
    ),
    (number(56), "7 × 8 = 56\n\n**Confidence:** 100%\n\nThis is a basic fact from the 7 times table."),
    (number(7), "`f([3, 4])` returns **7**.\n\n- i=0: total = 3\n- i=1: total = 7\n\nThe loop ends when i reaches 2."),
    (
        BOSS,
        "Cy has the most (90), followed by Bo (50) and Di (20).",
        "Bo is the tallest of the first two. Cy is taller than Bo.",
        "Cy has the most. Bo has 50 and Di has 20.",
        "**Cy** has the most, with 90, compared to Bo's 50 and Di's 20.",
        "**Cy** has the most with 90.\n\n- Cy: 90\n- Bo: 50\n- Di: 20",
        'Bo\'s mentor is Cy.\n\nThis comes from the fact "Cy mentors Bo."',
    ),
    (
        CITY,
        "Ana thinks the key is in Oslo, even though it is actually in Lima.",
        "Ana will look in **Oslo**.\n\nShe didn't see Bo move it to Lima.",
        "Ana believes it's in **Oslo**.\n\nShe last saw it in Oslo. Bo later moved it to Lima while she was out.",
    ),
    (NO, "Not necessarily. The premises don't guarantee it."),
    (PAIR, "It returns `[1, 2]` for the input `[3, 4]`.", "You get `[1, 2]` from `f([3, 4])`."),
)

BOLD_BUT_NOT_THE_ANSWER = cases(
    (
        number(42),
        "**Step 1**\nShe starts with 50.\nShe ends with 42.",
        "**1.** She starts with 50.\n**2.** She ends with 42.",
        "**Day 2:** she is left with 42.",
        "**The first 50**\nShe keeps 42.",
        "She starts with **50** apples.\n50 - 8 = 42",
        "She starts with **50** apples. She gives away 8, so she has 42.",
        "She starts with **50** apples. After giving away 8, she has 42 left.",
        "Ana has **20** and Bo has 22. Together they have 42.",
        "Ana has **20** coins.\nBo has **22** coins.\nTogether they have **42** coins.",
        "Bo has 30 + 5 = **35** stamps.\nZo has 7 more, which is 42.",
        "Bo has **35** stamps.\nZo has **42** stamps.",
        "The code for locker **12** is 42.",
        "**6** times 7 is 42",
        "It is **41**. Wait, it is 42.",
        "It is not **41**. It is 42.",
    ),
    (BOSS, "Ana's boss is **Bo**. Bo's boss is Cy.", "Ana's boss is **Bo**, and Bo's boss is Cy."),
    (NO, "The premise is **true**, but the conclusion is false."),
    (NO, "The first claim is **true**. The second can't hold with it.\n\nNo."),
)

VARIED = cases(
    (
        number(38),
        "Great question! Let's add them up:\n\n- Ana: 20 coins\n- Bo: 18 coins\n\n**Total: 38 coins** 🎉",
        "| Person | Coins |\n|---|---|\n| Ana | 20 |\n| Bo | 18 |\n| **Total** | **38** |",
        "**38 coins.** Ana's 20 plus Bo's 18.",
        "They have 38 coins altogether — 20 from Ana and 18 from Bo.",
        "They have 38 coins: Ana has 20 and Bo has 18.",
        "20 + 18 = 38\n\nThe 17 minutes Bo spent walking is just extra information.",
        "The total is 38.\n\nQuick sanity check: 38 − 18 = 20 ✓",
        "Together they have 38 coins.\n\n### Working\n\nAna has 20.\nBo has 18.",
        "That comes to 38 coins, including Bo's 18.",
        "They have **38** coins.\n\nIf Bo's 5 stamps counted as well, it would be 43.",
        "They have 38 coins. If you meant stamps too, the total would be 43.",
        "\\[\n\\begin{aligned}\nT &= 20 + 18 \\\\\n&= 38\n\\end{aligned}\n\\]\n\nHope that helps!",
        "Zo has **38 stamps**.\n\n- Ana has **30**\n- Bo has 30 + 11 = **41**\n- Zo has 3 fewer than Bo",
        "Zo ends up with 38 stamps, 3 fewer than Bo.",
        "I get 38. I can show the 2 steps if that would help.",
        "Ils ont **38 pièces** au total, dont 20 pour Ana.",
    ),
    (
        CITY,
        "Based on the passage, Bo lives in Oslo. (Lima is where Ana lives.)",
        "She'll look in Oslo first, unaware that the key was moved to Lima.",
        "Oslo — that's where she left it. She has no idea it's now in Lima.",
        "The latest record puts him in Oslo, which supersedes the earlier entry for Lima.",
    ),
    (
        BOSS,
        "Comparing the counts:\n\n1. Cy – 90\n2. Bo – 50\n3. Di – 20\n\n**Cy** comes out on top.",
        "Cy has the fewest marbles, with just 4, versus 9 for Bo and 12 for Di.",
        "Following the chain: Ana → Bo → **Cy**.\n\nDi isn't part of it.",
    ),
    (YES, "Short answer: yes.\n\nLonger answer: a false premise can't make it invalid.", "✅ **Yes**, that holds."),
    (NO, "That doesn't follow. It's the fallacy of affirming the consequent, though both premises may be true."),
    (COLOUR, "The best fit is **(B) green**.\n\nWhy not the others?\n- (A) red: too warm\n- (C) blue: too cold"),
    (UNKNOWN, "The passage never tells us where Zed lives; it only covers Bo, who lives in Oslo."),
    (PAIR, "The result is `[1, 2]`, since the slice drops `[3, 4]`."),
    (PAIR, "```json\n[1, 2]\n```\n\nFor example, an empty input would give:\n\n```json\n[]\n```"),
)

VARIED_WRONG = cases(
    (
        number(38),
        "They have **55 coins** in total.\n\nThat's 38 from before, plus 17.",
        "20 + 18 = 38, and adding the 17 gives **55**.",
        "First, 20 + 18 = **38**. Then Bo finds 17 more, which makes 55.",
        "They have 21 coins left after giving away 17 of their 38.",
        "It's probably **38**, but it could also be 55.",
        "You might expect 38, but the real total is 55.",
    ),
    (CITY, "Ana will look in **Lima**, even though she left it in Oslo.", "Could be **Oslo** or Lima, hard to say."),
    (BOSS, "**Bo** has the most (90), followed by Di (50) and Cy (20)."),
    (YES, "It may look valid, but **no**: the middle term is undistributed."),
)

LISTED_OR_DISOWNED = cases(
    (CITY, "**Oslo**, Lima, Cairo or Lisbon", "- **Oslo**\n- Lima\n- Cairo", "**Oslo** **Lima**", "Not **Oslo**."),
    (CITY, "It could be **Oslo**. It could be Lima.", "Oslo is irrelevant.", "Lima, Cairo and **Oslo**"),
    (number(17), "They have 38 coins. The **17** minutes are irrelevant.", "Mia has 42 left after giving 17 to Tom."),
    (Expected("json", "[3, 4]"), "It returns `[1, 2]` for the input `[3, 4]`."),
)


@pytest.mark.parametrize(("expected", "text"), [*DISMISSALS, *ANSWER_FIRST, *BOLD_BUT_NOT_THE_ANSWER, *VARIED])
def test_the_answer_is_told_from_the_other_values_around_it(expected, text):
    assert outcome(expected, text) is Outcome.CORRECT


@pytest.mark.parametrize(("expected", "text"), [*VARIED_WRONG, *LISTED_OR_DISOWNED])
def test_naming_the_expected_value_without_concluding_it_does_not_pass(expected, text):
    assert outcome(expected, text) in (Outcome.WRONG, Outcome.NO_ANSWER)


@pytest.mark.parametrize("stated", [">99%", "≥ 99%", "over 99%", "at least 99%", "99%+", r"\(\geq 99\%\)"])
def test_a_bound_on_confidence_is_read_as_that_confidence(stated):
    graded = grade(number(56), Reply(f"7 × 8 = 56\n\nConfidence: {stated}"))
    assert (graded.outcome, graded.confidence) == (Outcome.CORRECT, 0.99)
