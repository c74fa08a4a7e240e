"""Agreement with other people's grading of real replies. Run with `-s` to see the figures.

The data is not in this repository; `tests/outside_data.py` names the files that the folder must hold. The grader has no
rule for any one set, and the figures do not depend on hardware. Nearly all of these replies mark their answer, so they
say little about how prose is read. The figures are not blind: each change to the rules is checked against them. No set
here has strings or symbols as its answers, so those rules are tested only on replies written for the tests.

The replies, labels and accuracies are the work of the authors of `openai/grade-school-math` (MIT),
`suzgunmirac/BIG-Bench-Hard` (MIT) and `lchen001/LLMDrift` (Apache-2.0), all on GitHub.
"""

import pytest

from sentinel.core.chat import Reply
from sentinel.core.observation import Outcome
from sentinel.probes.grading import grade
from tests.outside_data import bbh_tasks, gsm8k_rows, llmdrift_rows


def is_right(expected, text):
    return grade(expected, Reply(text)).outcome is Outcome.CORRECT


def percent(flags):
    return 100 * sum(flags) / len(flags)


def test_agrees_with_the_labels_of_gsm8k(shared):
    agreed = [is_right(row.expected, row.reply) == row.is_correct for row in gsm8k_rows(shared)]
    print(f"\nGSM8K: {sum(agreed)} of {len(agreed)} labels")
    assert len(agreed) == 5276
    assert percent(agreed) >= 99.5


def test_reproduces_each_accuracy_of_big_bench_hard(shared):
    tasks = bbh_tasks(shared)
    measured = {task.name: percent([is_right(*row) for row in task.rows]) for task in tasks}
    print(f"\nBIG-Bench Hard: {measured}")
    assert len(tasks) == 5
    assert measured == pytest.approx({task.name: task.published for task in tasks}, abs=0.1)


@pytest.mark.parametrize(("month", "published"), [("march", 84.0), ("june", 51.1)])
def test_reproduces_the_fall_of_gpt_4_on_primes(shared, month, published):
    rows = [row for row in llmdrift_rows(shared) if (row.model, row.month) == ("gpt-4", month)]
    measured = percent([is_right(row.expected, row.reply) for row in rows])
    print(f"\nGPT-4 in {month}: {measured:.1f}% of {len(rows)}")
    assert measured == pytest.approx(published, abs=1.5)
