from pollhouse.domain.states import STATES
from pollhouse.report.tile_map import TILES


def test_tiles_have_each_state_once():
    assert sorted(tile["state"] for tile in TILES) == sorted(state.code for state in STATES)
