import re

from sentinel.core.chat import Reply
from sentinel.demo.solvers.language import SOLVER
from sentinel.probes.families.language import FAMILY
from tests.probes.harness import play
from tests.probes.playing import means, scores_of, simulated


def test_every_pair_of_languages_is_compared_with_the_first_as_control():
    gaps = means(scores_of(FAMILY, "steps4", simulated(SOLVER, "language"), 5), "language_gap")
    assert gaps == {
        **dict.fromkeys(("en_zh", "en_es", "en_de", "en_ja"), (0, 1)),
        **dict.fromkeys(("zh_es", "zh_de", "zh_ja", "es_de", "es_ja", "de_ja"), (0, 0)),
    }


def test_a_gap_in_either_direction_shows_the_wrong_answer():
    _, scores = play(FAMILY, "rows9", 0, simulated(SOLVER, "language_format"))
    assert means(scores, "format_gap") == {"prose_table": (0, 1), "prose_json": (1, 1), "table_json": (1, 0)}
    assert [score.failure and score.failure.question.part for score in scores] == ["table", None, "table"]
    assert scores[-1].note == "Right in JSON, but wrong in a table."


def test_every_language_states_the_same_numbers():
    for seed in range(20):
        texts = [each.question.prompt.last_user_text for each in play(FAMILY, "steps12", seed, simulated(SOLVER))[0]]
        assert len({tuple(re.findall(r"[0-9]+", text.replace("2倍", ""))) for text in texts}) == 1


def test_a_language_that_is_cut_off_loses_only_its_own_pairs():
    def respond(prompt):
        return Reply(finish="length") if "请" in prompt.last_user_text else simulated(SOLVER)(prompt)

    slices = [score.slice for score in play(FAMILY, "steps1", 0, respond)[1]]
    assert slices == ["en_es", "en_de", "en_ja", "es_de", "es_ja", "de_ja"]
