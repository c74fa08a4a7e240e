from pathlib import Path

import pytest

from sentinel.store.rules import load_rules, load_rules_and_warn
from sentinel.store.watch import Watched
from tests.store.conftest import ROOT, refusal, write

RULES = "version: 1\nrules:\n  - name: Low\n    signal: context_recall\n    below: 80%\n"


def mount(version, text):
    """Update a folder as the kubelet updates a ConfigMap."""
    write(f"cm/..{version}/r.yaml", text)
    Path("cm/..new").symlink_to(f"..{version}")
    Path("cm/..new").replace("cm/..data")
    if not Path("cm/r.yaml").exists():
        Path("cm/r.yaml").symlink_to("..data/r.yaml")


def test_no_path_means_the_built_in_rules():
    assert load_rules(None) == load_rules(ROOT / "rules/default.yaml") != ()


def test_a_file_from_notepad_gives_the_same_rules():
    saved = write("b.yaml", RULES.replace("\n", "  \r\n").encode("utf-16"))
    assert load_rules(saved) == load_rules(write("a.yaml", RULES))
    assert load_rules(saved)[0].below == 0.8


def test_having_no_rules_must_be_spelt_out():
    assert load_rules(write("r.yaml", "version: 1\nrules: []")) == ()


def test_no_cut_inside_the_first_rule_reads_as_no_rules():
    for end in range(RULES.index("80%") + 1):
        assert refusal(load_rules, write("r.yaml", RULES[:end])).startswith("r.yaml:")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", " the file is empty; for no rules, write 'version: 1' and 'rules: []'"),
        ("version: 1\nrules:\n", "2: the file lists no rules; if that is meant, write 'rules: []'"),
        ("groups: []", " this is a file for Prometheus, Grafana or Kubernetes, not Sentinel's rules"),
        (RULES.replace("rules:", "rule:"), "2: unknown field 'rule'; did you mean 'rules'?"),
        (RULES.replace("below", "bellow"), "5: unknown field 'bellow'; did you mean 'below'?"),
        (RULES.replace("recall", "recal"), "4: unknown signal 'context_recal'; did you mean 'context_recall'?"),
        (RULES.replace("name: Low\n    ", ""), "3: name is missing"),
        (RULES + "    below: 70%", "6: 'below' is already set on line 5"),
        (RULES + "    enabled: maybe", "6: enabled: expected true or false"),
        (RULES + "  - name: Low", "6: a rule named 'Low' is already defined at r.yaml:3"),
        (RULES + "#" * 300_000, " the file is larger than the limit of 256 KiB"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_file_is_refused_with_its_line(text, message):
    assert refusal(load_rules, write("r.yaml", text)) == f"r.yaml:{message}"


def test_a_folder_is_its_own_visible_files_in_by_name():
    for name in ("b.yml", "a.YAML", ".#a.yaml", "a.yaml~", "sub/c.yaml", "notes.md"):
        write(f"d/{name}", RULES.replace("Low", f"R{ord(name[0])}"))
    assert [rule.name for rule in load_rules(Path("d"))] == ["R97", "R98"]


def test_a_name_used_in_two_files_names_both():
    write("d/a.yaml", RULES)
    write("d/b.yaml", "\n" + RULES)
    assert refusal(load_rules, Path("d")) == "d/b.yaml:4: a rule named 'Low' is already defined at d/a.yaml:3"


def test_an_empty_folder_is_refused():
    assert refusal(load_rules, Path()) == ".: the folder has no .yaml or .yml file"


@pytest.mark.parametrize("path", [Path("cm"), Path("cm/r.yaml")])
def test_a_config_map_is_read_once_and_its_swap_is_seen(path):
    mount(1, RULES)
    watched = Watched(path)
    mount(2, RULES)
    assert not watched.changed()
    mount(3, RULES.replace("80", "70"))
    assert [watched.changed(), watched.changed()] == [True, False]
    assert [rule.below for rule in load_rules(path)] == [0.7]


@pytest.mark.parametrize("path", [Path("d"), Path("d/r.yaml")])
def test_vanishing_and_coming_back_are_each_one_change(path):
    file = write("d/r.yaml", RULES)
    watched = Watched(path)
    file.unlink()
    assert [watched.changed(), watched.changed()] == [True, False]
    write(file, RULES)
    assert [watched.changed(), watched.changed()] == [True, False]


def test_a_warning_is_logged_with_the_line_of_its_glob_and_the_rule_still_loads(caplog):
    [rule] = load_rules_and_warn(write("r.yaml", RULES + "    model:\n      - a\n      - '!b'"))
    assert rule.model == ("a", "!b")
    assert caplog.messages == [
        "r.yaml:8: warning: Low: model: a glob has no '!', so '!b' matches nothing; write `exclude_model: 'b'`"
    ]
