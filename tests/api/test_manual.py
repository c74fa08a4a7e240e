"""The examples on the page about the Python API and training."""

import asyncio
import doctest
import json
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from sentinel.cli.dataset import noisyinstruct
from tests.endpoint import scripted
from tests.processes import ROOT

ASKING, TRAINING = "Ask and grade", "Train against noise"


def block(section, language):
    text = (ROOT / "docs/python-api.md").read_text().partition(f"\n## {section}\n")[2].partition("\n## ")[0]
    (found,) = re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    return found


@pytest.mark.parametrize("section", [ASKING, TRAINING])
def test_a_session_prints_what_the_page_shows(section):
    session = doctest.DocTestParser().get_doctest(block(section, "pycon"), {}, section, None, 0)
    result = doctest.DocTestRunner().run(session)
    assert (result.failed, result.attempted > 3) == (0, True)


async def test_questions_go_straight_to_openais_client_and_its_replies_to_the_grader(capsys):
    async with scripted() as endpoint:
        await asyncio.to_thread(exec, block(ASKING, "python").replace("http://127.0.0.1:8000", endpoint.url), {})
    assert capsys.readouterr().out.split() == ["correct"] * 3


def test_the_recipe_for_trl_passes_rows_and_rewards_that_fit_together(tmp_path, monkeypatch):
    """With stand-ins for both libraries. `tests/bench/grpo` runs the real ones."""
    earned = []

    def load_dataset(_, data_files, split):
        return list(map(json.loads, Path(data_files).read_text().splitlines()))

    def trainer(_, rewards, train_dataset):
        columns = {name: [row[name] for row in train_dataset] for name in train_dataset[0]}
        call = {"prompts": columns.pop("prompt"), "completions": columns["answer"], "completion_ids": [], **columns}
        return SimpleNamespace(train=lambda: earned.extend(reward(**call) for reward in rewards))

    monkeypatch.setitem(sys.modules, "datasets", SimpleNamespace(load_dataset=load_dataset))
    monkeypatch.setitem(sys.modules, "trl", SimpleNamespace(GRPOTrainer=trainer))
    monkeypatch.chdir(tmp_path)
    noisyinstruct(4, Path("rows.jsonl"))
    exec(block(TRAINING, "python"), {})
    assert earned == [[1, 1, 1, 1], [None, 0, None, 0]]
