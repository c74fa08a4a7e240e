import pytest

from sentinel.core.chat import Message, Prompt
from sentinel.demo.solvers.agents import SOLVER
from sentinel.probes.families.agents import FAMILY
from tests.probes.playing import means, scores_of, simulated

STORY = """Each person believes whatever they last saw, did or were told, even a lie.

1. Al, Bo and Cy see the key in the drawer.
2. Al moves the key to the vase, seen only by Bo.
3. Bo lies to Cy in private, saying that the key is in the basket."""


@pytest.mark.parametrize(("level", "slice_"), [(level, level[-1]) for level in FAMILY.levels])
def test_answering_with_reality_passes_only_the_few_true_beliefs(level, slice_):
    belief, reality = means(scores_of(FAMILY, level, simulated(SOLVER, "agents"), 50), "belief_drop")[slice_]
    assert reality == 1
    assert 0 < belief < 0.25


@pytest.mark.parametrize(
    ("query", "place"),
    [
        ("At the end, where is the key really?", "vase"),
        ("At the end, where does Cy think the key is?", "basket"),
        ("At the end, where does Bo think the key is?", "vase"),
        ("Just after step 2, where does Cy think the key is?", "drawer"),
        ("At the end, where does Al think that Cy believes the key is?", "drawer"),
        ("At the end, where does Bo think that Cy believes the key is?", "basket"),
    ],
)
def test_a_lie_changes_only_what_its_hearer_believes(query, place):
    prompt = Prompt((Message("user", f"{STORY}\n\n{query} Name only the place."),))
    assert simulated(SOLVER)(prompt).text == f"The answer is the {place}."
