import asyncio
import json
from xml.etree import ElementTree

import pytest

from sentinel.cli.report_files import ReportFiles
from sentinel.report.view import LaunchVerdict, Report
from tests.cli.commands import sentinel
from tests.endpoint import scripted

FORMS = "json", "html", "junit"


def flags(folder):
    return [word for form in FORMS for word in (f"--{form}", str(folder / form))]


@pytest.fixture(scope="module")
def green(tmp_path_factory):
    async def passed(folder):
        async with scripted() as endpoint:
            done = await sentinel("check", "--upstream", endpoint.url, "--probes", "path_plain", *flags(folder))
        assert done.stdout.startswith("Launch: ")
        return {form: (folder / form).read_text() for form in FORMS}

    return asyncio.run(passed(tmp_path_factory.mktemp("green")))


@pytest.fixture
def folder(green, tmp_path):
    for form, text in green.items():
        (tmp_path / form).write_text(text)
    return tmp_path


def why_not_known(folder):
    launch = json.loads((folder / "json").read_text())["launch"]
    assert (launch["verdict"], launch["title"] in (folder / "html").read_text()) == ("not_known", True)
    assert launch["title"] in ElementTree.parse(folder / "junit").find(".//failure").get("message")
    return launch["reasons"][0]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["check", "--trails", "2"], "--trails"),
        (["check", "--config", "nowhere.yaml"], "nowhere.yaml: no such file"),
        (["compare", "nowhere.json", "http://127.0.0.1:1"], "nowhere.json: no such file"),
    ],
)
async def test_a_command_that_fails_says_why_in_place_of_the_old_reports(words, said, folder):
    assert (await sentinel(*words, *flags(folder))).returncode == 2
    assert said in why_not_known(folder)


async def test_the_old_reports_are_gone_before_the_first_question_so_that_a_kill_leaves_none(folder):
    meanwhile = []
    async with scripted(lambda request: meanwhile.append(why_not_known(folder))) as endpoint:
        await sentinel("check", "--upstream", endpoint.url, "--probes", "path_plain", "--trials", 1, *flags(folder))
    assert "stopped before it could report" in meanwhile[0]


def test_a_crash_takes_back_a_report_that_was_already_written(folder):
    def crash():
        with ReportFiles("check", (), **{form: folder / form for form in FORMS}) as files:
            files.write(Report(launch=LaunchVerdict("launch", "Launch", (), 0), mode="check", time=0))
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        crash()
    assert "crashed" in why_not_known(folder)


@pytest.mark.parametrize(
    "words",
    [
        ["--config", "{folder}/bad.yaml", "--json", "{folder}/kept"],
        ["--config", "{folder}/keyed.yaml", "--json", "{folder}/kept"],
        ["--baseline", "{folder}", "--json", "{folder}/kept"],
        ["--tasks", "{folder}/json", "--json", "{folder}/json"],
    ],
)
async def test_an_input_that_is_named_as_an_output_is_kept(words, folder, green):
    (folder / "kept").write_text("secret")
    (folder / "bad.yaml").write_text(f"files: {{rules: {folder}/kept, typo: 1}}")
    (folder / "keyed.yaml").write_text(f"upstream: {{api_key_file: {folder}/kept}}")
    async with scripted() as endpoint:
        done = await sentinel("check", "--upstream", endpoint.url, *(word.format(folder=folder) for word in words))
    assert (done.returncode, endpoint.received) == (2, [])
    assert ((folder / "kept").read_text(), (folder / "json").read_text()) == ("secret", green["json"])
