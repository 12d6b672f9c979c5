import numpy as np
import pytest

from ludometer.envs.prepared import PreparedGame
from ludometer.envs.ur.game import Ur, UrBlitz, UrMasters
from ludometer.oracle.graph_oracle import GraphOracle
from ludometer.oracle.ur import oracle as oracle_module
from ludometer.oracle.ur.cache import OPPONENTS, Cache
from ludometer.oracle.ur.layout import layout_of
from ludometer.oracle.ur.moves import SLOTS
from ludometer.oracle.ur.oracle import UrOracle
from ludometer.oracle.ur.solver import RESIDUAL
from ludometer.oracle.ur.stage import StageSolver
from support.ur import SWITCHES, bellman_error, label, position

TWO_PIECE_GAMES = [
    *(preset(pieces=2) for preset in (Ur, UrBlitz, UrMasters)),
    *(Ur(pieces=2, **{switch: other}) for switch, (_, other) in SWITCHES.items()),
]


def test_known_values_with_two_pieces():
    oracle = UrOracle(Ur(pieces=2))
    first, second = oracle.floor(0), oracle.floor(1)
    found = oracle.optimal()[0], first.random, first.exploited, second.random, second.exploited
    assert found == pytest.approx((0.518573, 0.277858, 0.271330, 0.245005, 0.238265), abs=1e-6)
    assert 0 <= oracle.residual <= RESIDUAL


@pytest.mark.parametrize(
    ("mine", "theirs", "value"), [(14, 14, 4 / 7), (13, 14, 116 / 161), (14, 13, 74 / 161)]
)
def test_known_endings(mine, theirs, value):
    game = Ur(pieces=3)
    state = position(game, [mine], [theirs], off=(2, 2), turn=1)
    assert UrOracle(game).values(np.array([state]))[0] == pytest.approx([1 - value, value])


def test_the_number_of_positions():
    layout = layout_of(Ur().rules)
    assert sum(layout.positions(*off) for off in np.ndindex(8, 8)) == 137_913_936


def test_the_largest_stage_fits_the_listed_moves_row_numbers():
    layout = layout_of(UrMasters().rules)
    assert 2 * 3 * layout.rows(0, 0) * SLOTS < 2**32


def assert_agrees_with_the_generic_oracle(game):
    tuned, generic = UrOracle(game), GraphOracle(PreparedGame(game).listed())
    nodes = np.arange(len(generic.engine.graph.states))
    codes = tuned.engine.encode(generic.engine.decode(nodes))
    assert np.abs(tuned.values(codes) - generic.values(nodes)).max() < 5e-7
    for player in (0, 1):
        assert vars(tuned.floor(player)) == pytest.approx(vars(generic.floor(player)), abs=2e-6)


@pytest.mark.parametrize(
    "game", [UrBlitz(pieces=1), Ur(pieces=2, dice=3, rosette_rolls_again=False)], ids=label
)
def test_every_position_agrees_with_the_generic_oracle(game):
    assert_agrees_with_the_generic_oracle(game)


@pytest.mark.slow
@pytest.mark.parametrize("game", TWO_PIECE_GAMES, ids=label)
def test_each_rule_switch_agrees_with_the_generic_oracle(game):
    assert_agrees_with_the_generic_oracle(game)


@pytest.mark.parametrize("game", [Ur(pieces=3), UrMasters(pieces=3)], ids=label)
def test_values_satisfy_the_bellman_equation(game):
    assert bellman_error(UrOracle(game), games=50) < 2 * RESIDUAL


def test_without_choices_the_floors_are_the_optimum():
    game = Ur(pieces=1)
    oracle = UrOracle(game)
    # As solved: `floor` caps them at the optimum, which would hide any that came out too high.
    for opponent in OPPONENTS:
        assert Cache(game).floors(opponent) == pytest.approx(oracle.optimal(), abs=1e-6)


def test_rounding_never_lifts_a_floor_above_the_optimum(monkeypatch):
    oracle = UrOracle(Ur(pieces=1))
    rounded = {"optimal": oracle.optimal() + 1e-8, "exploiting": oracle.optimal() + 2e-8}
    monkeypatch.setattr(Cache, "floors", lambda _, opponent: rounded[opponent])
    for player, optimal in enumerate(oracle.optimal()):
        floor = oracle.floor(player)
        assert floor.exploited == floor.random == optimal


def test_a_large_games_floor_is_known_only_once_solved(tmp_path, monkeypatch):
    monkeypatch.setenv("LUDOMETER_CACHE", str(tmp_path))
    assert UrOracle(Ur(pieces=1)).known_floor(0) is not None
    monkeypatch.setattr(oracle_module, "_SMALL_TABLE", 0)
    oracle = UrOracle(Ur(pieces=2))
    assert oracle.known_floor(0) is None
    floor = oracle.floor(1)
    monkeypatch.delattr(StageSolver, "sweep")
    assert UrOracle(Ur(pieces=2)).known_floor(1) == floor
