from fractions import Fraction
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ludometer import InputError, make_game, solve
from ludometer.envs.blackjack.game import HIT, STAY, Phase
from ludometer.envs.engines.tabulation import tabulate
from ludometer.policy import decisions_at
from support.games import oracle_of

# From "Analyzing Skill vs Chance in Games", as exact fractions.
PUBLISHED = [
    ("blackjack", "player", 89 / 210, 127 / 672, 0.554073, None, None),
    ("blackjack2", "player", 379 / 1260, 347 / 3360, 0.656662, 347 / 3360, 0.656662),
    ("blackjack2", "dealer", 881 / 1260, 14443 / 40320, 0.487692, 41 / 240, 0.755675),
]


@pytest.mark.parametrize("row", PUBLISHED)
def test_published_values(row):
    name, role, optimal, random, skill, random_exploited, skill_exploited = row
    figures = {key: figure.value for key, figure in solve(name)["roles"][role].items()}
    assert figures["optimal"] == pytest.approx(optimal, abs=1e-12)
    assert figures["random"] == pytest.approx(random, abs=1e-12)
    assert figures["skill"] == pytest.approx(skill, abs=5e-7)
    assert figures.get("random_exploited") == pytest.approx(random_exploited, abs=1e-12)
    assert figures.get("skill_exploited") == pytest.approx(skill_exploited, abs=5e-7)


def test_there_are_85_decisions_and_6_are_tied():
    oracle = oracle_of(make_game("blackjack"))
    (nodes,) = (oracle.engine.graph.movers == 0).nonzero()
    best = oracle(decisions_at(oracle.engine, nodes)) > 0
    assert (len(nodes), best.all(axis=1).sum()) == (85, 6)


def by_recursion(ranks, copies, bust, stands, choose):
    """The player's win rate over physical cards, sharing no code with the game."""

    def draw(cards, then):
        return sum(then(c, cards[:i] + cards[i + 1 :]) for i, c in enumerate(cards)) / len(cards)

    @cache
    def dealer(mine, theirs, cards):
        if theirs > bust:
            return Fraction(1)
        stay = Fraction(mine > theirs)
        if not cards or (stands and theirs >= stands):
            return stay
        hit = draw(cards, lambda card, rest: dealer(mine, theirs + card, rest))
        return hit if stands else min(hit, stay)

    @cache
    def player(mine, theirs, cards):
        if mine > bust:
            return Fraction(0)
        stay = dealer(mine, theirs, cards)
        if not cards:
            return stay
        return choose(stay, draw(cards, lambda card, rest: player(mine + card, theirs, rest)))

    deck = tuple(rank for rank in range(1, ranks + 1) for _ in range(copies))
    return draw(deck, lambda a, x: draw(x, lambda b, y: draw(y, lambda c, z: player(a + b, c, z))))


@settings(max_examples=25)
@given(st.integers(1, 5), st.integers(1, 3), st.integers(1, 14), st.integers(0, 12))
def test_any_deck_agrees_with_a_plain_recursion(ranks, copies, bust, stands):
    ranks = max(ranks, 4 - copies)
    deck = {"ranks": ranks, "copies": copies, "bust_above": bust}
    name, dealer = ("blackjack", {"dealer_stands": stands}) if stands else ("blackjack2", {})
    game = make_game(name, **deck, **dealer)
    figures = solve(game)["roles"]["player"]
    for key, choose in [("optimal", max), ("random", lambda stay, hit: (stay + hit) / 2)]:
        truth = by_recursion(ranks, copies, bust, stands, choose)
        assert figures[key].value == pytest.approx(float(truth), abs=1e-12)
    assert game._fewest_states <= len(tabulate(game).states)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "stands"), [("blackjack", 17), ("blackjack2", 0)])
def test_a_forty_card_deck(name, stands):
    dealer = {"dealer_stands": stands} if stands else {}
    game = make_game(name, ranks=10, copies=4, bust_above=21, **dealer)
    truth = float(by_recursion(10, 4, 21, stands, max))
    assert solve(game)["roles"]["player"]["optimal"].value == pytest.approx(truth, abs=1e-12)


def test_a_silly_hit_is_legal_but_an_empty_deck_leaves_only_staying():
    game = make_game("blackjack")
    table = game.start()._replace(phase=Phase.PLAYER_CHOOSES, player=8, dealer=1)
    assert game.actions(table) == (STAY, HIT)
    assert game.actions(table._replace(deck=(0, 0, 0, 0))) == (STAY,)


def test_a_huge_deck_is_refused_without_walking_it(monkeypatch):
    game = make_game("blackjack", ranks=13, copies=32, bust_above=100)
    monkeypatch.delattr("ludometer.envs.blackjack.game._Rules.step")
    with pytest.raises(InputError, match=r"at least about [\d,]+ states, and .* of free memory"):
        solve(game)
