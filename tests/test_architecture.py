import ast
import re

from sentinel.probes.catalogue import FAMILIES
from tests.processes import ROOT

PACKAGE = ROOT / "sentinel"
# Words that a request, a refusal or a kind of file shares with a family's name.
HOMONYMS = {(place, "tools") for place in ("wire", "client/classify.py", "tasks/request.py", "cli/tasks.py")}
HOMONYMS |= {("baseline/migrations.py", "fingerprint")}
HOMONYMS |= {(place, size) for place in ("core/shape.py", "traffic/shapes.py") for size in ("context", "tools")}


def names_tested(source):
    """The families' names that are compared with something, matched, or used to look a family up."""
    for node in ast.walk(ast.parse(source)):
        is_lookup = isinstance(node, ast.Subscript) and "famil" in ast.unparse(node.value).lower()
        if is_lookup or isinstance(node, ast.Compare | ast.MatchValue | ast.Set):
            yield from (
                leaf.value for leaf in ast.walk(node) if isinstance(leaf, ast.Constant) and leaf.value in FAMILIES
            )


def test_no_code_outside_probes_and_demo_tests_a_familys_name():
    assert list(names_tested('name != "tasks" or families["code"] or name in ("x", "noise")')) == [
        "tasks",
        "code",
        "noise",
    ]
    found = []
    for path in PACKAGE.rglob("*.py"):
        place, source = path.relative_to(PACKAGE).as_posix(), path.read_text()
        if not place.startswith(("probes/", "demo/")):
            assert "probes.families" not in source, place
            allowed = {name for start, name in HOMONYMS if place.startswith(start)}
            found += [(place, name) for name in names_tested(source) if name not in allowed]
    assert found == []


def test_the_files_in_the_manuals_steps_exist():
    steps = re.findall(r"^\d+\. `([\w/]+\.py)`", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)
    assert steps
    assert [step for step in steps if not (PACKAGE / step).is_file()] == []
