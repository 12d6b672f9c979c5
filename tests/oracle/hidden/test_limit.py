import pytest

from ludometer import InputError, make_game, prepare
from ludometer.oracle.hidden.limit import estimate_histories, require_few_histories
from support.games import ROOT


def example(path, **args):
    return make_game("custom", path=f"{ROOT / 'examples' / path}", args=args)


def test_a_narrow_tree_is_counted_exactly():
    game = prepare(example("kuhn_poker.py:Kuhn"))
    assert estimate_histories(game.game, 200, seed=0) == len(game.oracle.engine.graph.movers)


def test_the_estimate_is_unbiased():
    game = example("liars_dice.py:LiarsDice", faces=4)
    # Each pair of dice has any rising run of the 8 bids, and all but the empty one may be called.
    histories = 1 + 4 + 4 * 4 * (2 * 2**8 - 1)
    mean = sum(estimate_histories(game, 50, seed) for seed in range(100)) / 100
    assert mean == pytest.approx(histories, rel=0.1)


@pytest.mark.medium
def test_games_on_either_side_of_the_limit():
    require_few_histories(example("liars_dice.py:LiarsDice", faces=8))  # 8,388,553 histories
    with pytest.raises(InputError, match=r"about [345]\d,000,000"):
        require_few_histories(example("liars_dice.py:LiarsDice", faces=9))  # 42,467,257
