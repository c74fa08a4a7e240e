"""Real replies that other people published, read from the folder that the `shared` fixture gives.

- `data/gsm8k/`: openai/grade-school-math (MIT). `data/bbh/`: suzgunmirac/BIG-Bench-Hard (MIT). `data/llmdrift/`:
  lchen001/LLMDrift (Apache-2.0). Their replies and labels are the work of their authors.
- `schemas/grafana/`: grafana/grafana-foundation-sdk's JSON Schemas. `schemas/prometheus-operator/`: that project's
  CRDs. `schemas/rollouts/`: the CRDs of the rollout controllers.
- `tiktoken-cache/`: tiktoken's `cl100k_base`.

That folder is `SHARED_DIR`. A test that lacks it, or a server, is skipped, except in CI, where it fails.
"""

import csv
import json
import re
from typing import NamedTuple

from sentinel.core.task import Expected
from sentinel.probes.grading.infer import infer_expected

_MONTHS = {"03": "march", "06": "june"}


class DriftRow(NamedTuple):
    model: str
    """`gpt-4` or `gpt-3.5-turbo`."""
    month: str
    """`march` or `june`, of 2023."""
    question: str
    expected: Expected
    reply: str


class LabelledRow(NamedTuple):
    expected: Expected
    reply: str
    is_correct: bool


class BbhTask(NamedTuple):
    name: str
    published: float
    """Accuracy, in percent."""
    rows: list[tuple[Expected, str]]


def llmdrift_rows(folder):
    """Answers on whether a number is prime, in the file's order, which has the primes first."""
    rows = []
    with (folder / "data/llmdrift/PRIME_FULL_EVAL.csv").open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            model, _, version = row["model"].removeprefix("openaichat/").rpartition("-")
            expected = infer_expected(row["ref_answer"])
            rows.append(DriftRow(model, _MONTHS[version[:2]], row["query"], expected, row["answer"]))
    return rows


def gsm8k_rows(folder):
    rows = []
    with (folder / "data/gsm8k/example_model_solutions.jsonl").open(encoding="utf-8") as file:
        for problem in map(json.loads, file):
            expected = infer_expected(problem["ground_truth"].rpartition("A:")[2], "number")
            solutions = [value for value in problem.values() if isinstance(value, dict)]
            rows += [LabelledRow(expected, each["solution"], each["is_correct"]) for each in solutions]
    return rows


def bbh_tasks(folder):
    tasks = []
    for path in sorted((folder / "data/bbh").glob("*.json")):
        outputs = json.loads(path.read_text(encoding="utf-8"))["outputs"]
        metrics = json.loads(path.with_name(f"{path.stem}_eval_metrics.jsonl").read_text(encoding="utf-8"))
        # Each input is a few worked examples and then the question.
        rows = [
            (infer_expected(each["target"], prompt=each["input"].rpartition("Q:")[2]), each["prediction"])
            for each in outputs
        ]
        tasks.append(BbhTask(re.sub("_few_shot.*", "", path.stem), metrics["accuracy"], rows))
    return tasks
