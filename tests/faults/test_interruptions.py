import numpy as np
import pytest

from tests.faults.trials import IN_PARTS, ONE_TRANSACTION, Cycle, drop_connection, interrupt, kill_command


@pytest.fixture(scope="module", params=[ONE_TRANSACTION, IN_PARTS], ids=["one transaction", "in parts"])
def cycle(request, new_city):
    return Cycle(new_city().name, request.param)


def test_every_write_of_the_cycle_changes_the_graph(cycle):
    assert all(old != new for old, new in zip(cycle.states, cycle.states[1:], strict=False))


def test_a_killed_interrupted_or_disconnected_write_is_whole_or_absent_and_can_be_repeated(cycle):
    rng = np.random.default_rng(cycle.rows)
    faults = iter([kill_command, interrupt, drop_connection] * 4)
    outcomes = list(cycle.disturbed(lambda *target: next(faults)(*target), rng))
    assert [outcome for outcome in outcomes if outcome.found == "torn" or not outcome.mended] == []
