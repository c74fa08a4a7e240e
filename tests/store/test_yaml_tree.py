from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.core.errors import InputError
from sentinel.store.yaml_tree import parse_yaml
from tests.store.conftest import refusal

BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
BAD = [
    ("a: 1\nb: 2\na: 3", "f:3: 'a' is already set on line 1"),
    ("a:\n\tb: 1", "f:2: YAML doesn't allow a tab here; use spaces"),
    ("a:\n  b: “80%”", "f:2: curly quotes don't quote in YAML; use straight ones"),
    ("a: “b: c”", "f:1: curly quotes don't quote in YAML; use straight ones"),
    ("a:\n\u00a0\u00a0b: 1", "f:2: this line has a non-breaking or invisible space; retype it with plain spaces"),
    ("a: 1\n---\nb: 2", "f:3: a second YAML document starts here; remove the '---' and join the two"),
    ("a: 1\nb: 'open\nc: 2\n", "f:2: the quote that opens here is never closed"),
    ("a: [1, 2\nb: 2\n", "f:1: the bracket that opens here is not closed, or a comma is missing"),
    ("a: b: c", "f:1: unexpected ':'; check the indentation, or put the value in quotes if it holds ': '"),
    ("a: 1\nb:2\nc: 3", "f:2: expected 'name: value', with a space after the colon"),
    ("a:\n    b: 1\n  c: 2", "f:3: this doesn't line up with the lines above; check the indentation and the quotes"),
    ("a: *-70b", "f:1: a value that starts with * is an alias, and this one has no anchor; put the value in quotes"),
    ("a: !!python/name:os.getcwd ''", "f:1: a value that starts with ! is a YAML tag; put the value in quotes"),
    ('a: "C:\\data"', "f:1: a backslash in double quotes starts an escape; use single quotes"),
    ('a: "\\ud83d"', "f:1: a \\u escape here is half of a character"),
    ("a: 1\nb: \x07", "f:2: the control character U+0007 is not allowed in YAML"),
    ("prompt: Is #3 open?", "f:1: ' #' starts a comment, which would cut the prompt short; put the value in quotes"),
    ("```yaml\na: 1\n```", "f:1: remove the ``` lines that were copied with the text"),
    ("a:\u00a01\nb: 2", "f:1: this line has a non-breaking or invisible space; retype it with plain spaces"),
    ("a: &a [*a]", "f:1: values are nested more than 32 deep"),
    ("- " * 5000, "f:1: values are nested more than 32 deep"),
    ("".join(" " * n + "-\n" for n in range(40)), "f:34: values are nested more than 32 deep"),
    ("[" * 100_000, "f:1: values are nested more than 32 deep"),
]


@pytest.mark.parametrize(("text", "message"), BAD, ids=range(len(BAD)))
def test_bad_yaml_gets_its_line_and_a_plain_cause(text, message):
    assert refusal(parse_yaml, text, "f") == message


def test_nesting_of_exactly_the_limit_is_read():
    assert str(parse_yaml("[" * 32 + "1" + "]" * 32, "f").data()) == "[" * 32 + "1" + "]" * 32
    assert refusal(parse_yaml, "[" * 33 + "1" + "]" * 33, "f") == "f:1: values are nested more than 32 deep"


def test_an_alias_bomb_is_refused():
    assert refusal(parse_yaml, BOMB, "f").endswith(": aliases repeat too much of the file")


def test_aliases_and_merges_are_expanded():
    tree = parse_yaml("a: &a {x: 1, y: 2}\nb:\n  <<: *a\n  y: 3", "f")
    assert tree.data()["b"] == {"x": 1, "y": 3}
    assert tree.line_of(["b", "y"]) == 4


def test_values_that_only_look_like_other_types_stay_text():
    tree = parse_yaml('[no, off, 007, 2024_08, 2026-03-14, 1e999, 1:30, 7, 0.5, true, ~, "\\ud83d\\ude00"]', "f")
    assert tree.data() == ["no", "off", "007", "2024_08", "2026-03-14", "1e999", "1:30", 7, 0.5, True, None, "😀"]


def test_odd_spaces_are_fine_inside_text():
    tree = parse_yaml("prompt: |\n  \u3000Question:\u00a0?\nexpected: 1\u00a0234", "f")
    assert tree.data() == {"prompt": "\u3000Question:\u00a0?\n", "expected": "1\u00a0234"}


def test_document_markers_around_one_document_are_fine():
    assert parse_yaml("---\na: 1\n---\n", "f").data() == {"a": 1}
    assert parse_yaml("# nothing\n---\n", "f") is None


@given(st.lists(st.sampled_from([*"a1 \n\t-:[]{},'\"\\#|>?%!é", "&a ", "*a", "<<: ", "---\n", "!!int ", ": ", "\\U"])))
def test_any_text_is_read_or_refused(pieces):
    with suppress(InputError):
        tree = parse_yaml("".join(pieces), "f")
        assert tree is None or isinstance(tree.data(), str | int | float | list | dict | None)
