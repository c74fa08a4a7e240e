import json
from random import Random

import pytest

from sentinel.core.chat import Reply, Usage
from sentinel.demo.solvers.tools import SOLVER
from sentinel.probes.families.tools import FAMILY
from sentinel.probes.trial import Scene, UnsuitableError
from tests.probes.harness import play
from tests.probes.playing import answers_of, constant, simulated


@pytest.mark.parametrize("level", FAMILY.levels)
def test_sometimes_no_tool_fits_and_the_number_of_tools_does_not_tell(level):
    answers = answers_of(FAMILY, level, constant("I can't do that."), 60)
    assert 4 < sum(each.right for each in answers) < 21
    assert len({len({tool.name for tool in each.question.prompt.tools}) for each in answers}) == 1


def test_a_call_written_as_text_is_no_call():
    def respond(prompt):
        calls = simulated(SOLVER)(prompt).tool_calls
        return Reply(" ".join(f"{call.name}({call.arguments})" for call in calls))

    assert not any(each.right for each in answers_of(FAMILY, "tools5", respond, 20))


def test_with_several_turns_the_id_is_only_in_a_tool_result():
    asked = [FAMILY.plain(Random(seed), "turns5", Scene()) for seed in range(30)]
    assert {each.prompt.messages[-1].role for each in asked} == {"tool", "user"}
    for each in (each for each in asked if each.expected.value != "null"):
        id_, _ = json.loads(each.expected.value)["arguments"].values()
        assert [message.role for message in each.prompt.messages if id_ in message.text] == ["tool"]


def test_an_endpoint_that_drops_the_tools_is_skipped_and_one_that_reads_them_is_scored():
    with pytest.raises(UnsuitableError, match="leaves the tools out"):
        play(FAMILY, "tools5", 0, lambda prompt: Reply("I can't.", usage=Usage(55, 3)))
    assert play(FAMILY, "tools5", 0, lambda prompt: Reply("I can't.", usage=Usage(330, 3)))[1]
