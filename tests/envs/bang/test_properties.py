"""What must hold in every state of many games, at every table size."""

import numpy as np
import pytest

from ludometer.envs.bang import cards, table
from ludometer.envs.bang.engine import BangEngine
from ludometer.envs.bang.game import Bang
from ludometer.envs.bang.kernels import tables_in
from ludometer.game import OVER
from support.bang_games import trajectories

GAMES = [Bang(players=n) for n in range(4, 9)] + [Bang(characters=False)]


def kinds_in(t, place):
    """How many of each kind lie in a place, tables × kinds."""
    return np.add.reduceat(t["place"] == place, cards.FIRST_COPY[:-1], axis=1, dtype=int)


def is_burial(t):
    """Whether an eliminated player is choosing the top discard."""
    return (t["phase"] == table.ASK_DISCARD) & (t["alive"][np.arange(len(t)), t["asked"]] == 0)


def check_cards(t):
    assert (t["count"].sum(axis=1) == 80).all()
    for place in range(table.PLACES):
        assert ((t["place"] == place).sum(axis=1) == t["count"][:, place]).all()
    for place, order in ((table.DECK, "deck"), (table.DISCARDS, "discards")):
        rows, depths = np.nonzero(np.arange(80) < t["count"][:, [place]])
        listed = np.zeros(t["place"].shape, bool)
        listed[rows, t[order][rows, depths]] = True
        assert (listed == (t["place"] == place)).all()
    assert t["count"][t["phase"] == table.ASK_PLAY, table.DECK].all()
    has_offer = np.isin(t["phase"], [table.ASK_STORE, table.ASK_KIT])
    assert ((t["count"][:, table.OFFER] > 0) == has_offer).all()


def check_seat(t, seat):
    front, hand = kinds_in(t, table.FRONT + seat), kinds_in(t, table.HAND + seat)
    assert front.max() <= 1
    assert (front @ (1 << np.arange(cards.KINDS)) == t["in_play"][:, seat]).all()
    assert (front[:, cards.FIRST_WEAPON : cards.LAST_WEAPON + 1].sum(axis=1) <= 1).all()
    assert front.sum() == front[:, cards.FIRST_BLUE : cards.LAST_BLUE + 1].sum()
    assert seat != table.SHERIFF_SEAT or not front[:, cards.JAIL].any()
    assert not front[t["alive"][:, seat] == 0].any()
    assert not hand[(t["alive"][:, seat] == 0) & ~is_burial(t)].any()
    # Whatever anyone is sure of is true.
    assert (t["known"][:, :, seat] <= hand[:, np.newaxis, : table.REMEMBERED_KINDS]).all()


def check_life(t):
    assert ((t["life"] >= -2) & (t["life"] <= t["max_life"])).all()
    settled = t[np.isin(t["phase"], [table.ASK_PLAY, table.ASK_DISCARD, table.FINISHED])]
    assert ((settled["life"] > 0) == settled["alive"]).all()


def expected_winners(roles, alive):
    """By player, from the roles and who lives; None while the game must go on."""
    survivors = [role for role, lives in zip(roles, alive, strict=True) if lives]
    if survivors == ["renegade"]:
        return list(map(bool, alive))
    if "sheriff" not in survivors:
        return [role == "outlaw" for role in roles]
    if set(survivors) <= {"sheriff", "deputy"}:
        return [role in ("sheriff", "deputy") for role in roles]
    return None


def check_results(game, t, movers, outcomes):
    alive = np.take_along_axis(t["alive"], t["seat_of"][:, : game.players], axis=1)
    rows = np.flatnonzero((movers >= 0) & ~is_burial(t))
    assert alive[rows, movers[rows]].all()
    for row in np.unique(np.column_stack([movers == OVER, alive, outcomes]), axis=0):
        is_over, lives, won = row[0], row[1 : game.players + 1], row[game.players + 1 :]
        expected = expected_winners(game.roles, lives)
        assert is_over == (expected is not None)
        assert won.tolist() == (expected or [0] * game.players)


def check_games(game, games):
    engine, rng, phases = BangEngine(game), np.random.default_rng(0), set()
    steps = list(trajectories(game, games, seed=game.players))
    for first in range(0, len(steps), 50):
        before, _, codes = map(np.concatenate, zip(*steps[first : first + 50], strict=True))
        t, movers = tables_in(codes), engine.movers(codes)
        check_cards(t)
        check_life(t)
        for seat in range(game.players):
            check_seat(t, seat)
        check_results(game, t, movers, engine.outcomes(codes))
        assert (engine.masks(codes).any(axis=1) == (movers >= 0)).all()
        assert (t["events"] - tables_in(before)["events"]).max() <= table.JOURNAL_LENGTH
        seen = engine.observe(codes, rng.integers(game.players, size=len(codes)))
        assert np.abs(seen).max() <= 1
        phases |= set(t["phase"].tolist())
    abilities = {table.ASK_FIRST_CARD, table.ASK_KIT, table.ASK_SID, table.ASK_LUCKY}
    everything = {*range(table.QUESTIONS), table.FINISHED}
    assert phases == (everything if game.characters else everything - abilities)


@pytest.mark.medium
@pytest.mark.parametrize("game", GAMES, ids=str)
def test_every_state_is_sound(game):
    check_games(game, 150)


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES, ids=str)
def test_every_state_of_many_more_games_is_sound(game):
    check_games(game, 1500)


@pytest.mark.parametrize("players", range(4, 9))
def test_the_deal_is_fair_and_complete(players):
    engine, deals = BangEngine(Bang(players=players)), 4000
    t = tables_in(engine.settle(engine.start(deals), np.random.default_rng(1)))
    seats, who = t["seat_of"][:, :players], t["character"][:, :players]

    def is_uniform(values, choices):
        expected = len(values) / len(choices)
        return all(abs((values == c).sum() - expected) < 4.5 * expected**0.5 for c in choices)

    assert (np.sort(seats) == np.arange(players)).all()
    roles = [cards.ROLE_NAMES.index(role) for role in engine.game.roles]
    assert (np.take_along_axis(t["role"], seats, axis=1) == roles).all()
    assert not seats[:, 0].any()
    assert all(is_uniform(seats[:, player], range(1, players)) for player in range(1, players))
    assert (np.diff(np.sort(who)) > 0).all()
    assert all(is_uniform(who[:, seat], range(16)) for seat in range(players))
    assert is_uniform(t["deck"][:, 0], range(80))

    life = np.where(np.isin(who, [cards.EL_GRINGO, cards.PAUL]), 3, 4) + (np.arange(players) == 0)
    assert (t["life"][:, :players] == life).all()
    assert not t["turn"].any()
    assert (t["count"][:, 1:players] == life[:, 1:]).all()
    plain_draw = ~np.isin(who[:, 0], [cards.BLACK_JACK, cards.JESSE, cards.KIT, cards.PEDRO])
    assert (t["count"][plain_draw, 0] == life[plain_draw, 0] + 2).all()
