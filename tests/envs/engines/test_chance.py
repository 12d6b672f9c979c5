import numpy as np
import pytest

from ludometer import make_game
from ludometer.agents.search.searcher import Lookahead
from ludometer.engine import Engine
from ludometer.envs.engines.chance import DRAWS, WIDEST, is_worth_redrawing, spread, tally
from ludometer.envs.engines.loop import LoopEngine
from ludometer.policy import decisions_at
from support.games import engine_of
from support.search import DrawnLottery, Lottery, pig


class RowEngine(Engine):
    """A listed game whose codes are rows of two numbers, and whose states are those rows' bytes."""

    def __init__(self, game):
        super().__init__(game)
        self.listed = engine_of(game)

    def rows(self, nodes):
        return np.column_stack(np.divmod(nodes, 7)).astype(np.int32)

    def nodes(self, codes):
        return codes @ np.array([7, 1])

    def encode(self, states):
        return self.rows(self.listed.encode(states))

    def decode(self, codes):
        return [row.tobytes() for row in codes]

    def movers(self, codes):
        return self.listed.movers(self.nodes(codes))

    def masks(self, codes):
        return self.listed.masks(self.nodes(codes))

    def step(self, codes, actions):
        return self.rows(self.listed.step(self.nodes(codes), actions))

    def settle(self, codes, rng):
        return self.rows(self.listed.settle(self.nodes(codes), rng))

    def branch(self, codes, limits):
        origins, chances, after = self.listed.branch(self.nodes(codes), limits)
        return origins, chances, self.rows(after)

    def outcomes(self, codes):
        return self.listed.outcomes(self.nodes(codes))

    def observe(self, codes, players):
        return self.listed.observe(self.nodes(codes), players)


ENGINES = pytest.mark.parametrize("make_engine", [engine_of, LoopEngine])


def outcomes_of(engine, state):
    _, chances, codes = spread(engine, engine.encode([state]))
    return dict(zip(engine.decode(codes), chances, strict=True))


@ENGINES
def test_dice_thrown_one_at_a_time_add_up(make_engine):
    ways = np.polynomial.polynomial.polypow(np.ones(6), 5)
    expected = {(5, total): count / 6**5 for total, count in enumerate(ways)}
    assert outcomes_of(make_engine(Lottery(5, 6)), (0, 0)) == pytest.approx(expected, abs=1e-15)


@ENGINES
def test_chance_that_goes_in_circles_sums_its_series(make_engine):
    found = outcomes_of(make_engine(pig(10)), (0, 0, 0, 0, True))
    # The first player opens with a given face after any even number of ones.
    expected = {(p, 0, 0, face, False): (6, 1)[p] / 35 for p in (0, 1) for face in range(2, 7)}
    assert found == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(("dice", "ways"), [(4, [1, 4, 6, 4, 1]), (3, [0, 6, 6, 2, 2])])
def test_urs_engine_lists_its_rolls(dice, ways):
    game = make_game("ur", pieces=2, dice=dice)
    expected = {game.step(game.start(), roll): n / 16 for roll, n in enumerate(ways) if n}
    engine = engine_of(game)
    assert outcomes_of(engine, game.start()) == expected
    rows, _, _ = engine.branch(engine.start(2), np.array([len(expected) - 1, len(expected)]))
    assert set(rows) == {1}


@ENGINES
def test_the_widest_listed_chance_is_exact(make_engine):
    found = outcomes_of(make_engine(Lottery(1, WIDEST)), (0, 0))
    assert found == {(1, face): 1 / WIDEST for face in range(WIDEST)}


@ENGINES
@pytest.mark.parametrize("game", [Lottery(1, WIDEST + 1), Lottery(2, 100), DrawnLottery(2, 6)])
def test_other_chance_is_drawn_alike_in_any_company(make_engine, game):
    engine = make_engine(game)
    alone = outcomes_of(engine, (0, 0))
    assert 1 < len(alone) <= DRAWS
    assert sum(alone.values()) == pytest.approx(1)
    mean = sum(chance * game.outcome(state)[0] for state, chance in alone.items())
    assert mean == pytest.approx(0.5, abs=0.1)

    together = spread(engine, engine.encode([(0, 0), "sure", (1, 3), (0, 0)]))
    assert np.bincount(together.origins, together.chances) == pytest.approx(1)
    last = together.take(together.origins == 3)
    assert dict(zip(engine.decode(last.codes), last.chances, strict=True)) == alone


@pytest.mark.parametrize("make_engine", [engine_of, LoopEngine, RowEngine])
def test_a_tally_gives_each_total_of_two_dice_once_with_its_share(make_engine):
    engine = make_engine(Lottery(2, 3))
    drawn = tally(engine, engine.encode([(0, 0)] * 2), 2000, np.random.default_rng(0))
    assert drawn.origins.tolist() == [0] * 5 + [1] * 5
    expected = {(2, total): ways / 9 for total, ways in enumerate([1, 2, 3, 2, 1])}
    keys = engine.keys(engine.encode(list(expected)))
    for own in (drawn.take(drawn.origins == 0), drawn.take(drawn.origins == 1)):
        shares = dict(zip(engine.keys(own.codes), own.chances, strict=True))
        assert [shares[key] for key in keys] == pytest.approx(list(expected.values()), abs=0.035)


def test_an_engine_of_rows_is_redrawn_and_searched_like_any_compiled_one():
    rows, rng = RowEngine(pig(10)), np.random.default_rng(0)
    assert is_worth_redrawing(rows)
    assert not is_worth_redrawing(LoopEngine(rows.game))

    def searched(engine, codes):
        def value(after, players):
            own = np.tanh(engine.observe(after, players).sum(axis=1, dtype=float))
            return np.column_stack([own, 1 - own])

        return Lookahead(engine, value, 2).action_values(decisions_at(engine, codes))

    codes = rows.settle(rows.start(8), rng)
    assert searched(rows, codes) == pytest.approx(searched(rows.listed, rows.nodes(codes)))
