import pytest

from sentinel.report.wording import command_note, interval_words, value_words
from sentinel.stats.intervals import Reading, read_sums


@pytest.mark.parametrize(
    ("signal", "reading", "words"),
    [
        ("noise_drop", Reading(0.0, -4.43, 0.81, 2), ("0%", "at most 81%")),
        ("noise_drop", Reading(None, None, 1.0, 1), ("–", "at most 100%")),
        ("accuracy_drop", Reading(-0.07, -0.09, 0.04, 30), ("no loss", "at most 4%")),
        ("accuracy_drop", read_sums("drop", 100, 90, 10, control_known=True), ("no loss", "no loss")),
        ("accuracy_drop", Reading(0.23, 0.1, 0.4, 50), ("23%", "10% to 40%")),
        ("composition_ratio", Reading(None, 4.0, None, 20), ("∞", "at least 4.00")),
        ("format_gap", Reading(-0.2, -0.4, 0.1, 20), ("-20%", "-40% to 10%")),
    ],
)
def test_a_reading_shows_no_negative_loss_and_no_open_end(signal, reading, words):
    assert (value_words(signal, reading), interval_words(signal, reading)) == words


def test_only_the_placeholders_that_a_command_needs_are_explained():
    assert command_note("""printf %s '"$API_KEY" VALUE | curl ' | curl -sS http://model""") == ""
    assert "export API_KEY=" in command_note("""printf %s '{}' | curl -H 'Authorization: Bearer '"$API_KEY" """)
    assert "upstream.headers" in command_note("printf %s '{}' | curl -H 'X-Team: VALUE'")
