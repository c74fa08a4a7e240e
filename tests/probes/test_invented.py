from random import Random

import pytest

from sentinel.probes.invented import people, places, things


def test_no_name_is_part_of_another_of_any_kind():
    names = [name.lower() for draw in (people, places, things) for name in draw(Random(1), 450)]
    assert len(set(names)) == 1350
    assert {len(name) for name in names} == {6}


def test_names_drawn_together_start_differently():
    assert len({name[:3] for name in people(Random(2), 45)}) == 45


def test_the_seed_decides_the_names():
    assert places(Random(3), 5) == places(Random(3), 5) != places(Random(4), 5)


def test_more_names_than_exist_are_refused():
    with pytest.raises(ValueError, match="only 450"):
        places(Random(0), 451)
