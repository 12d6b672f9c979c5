"""`Bang` and its engine, as other code sees them."""

import zlib
from importlib.resources import files

import numpy as np
import pytest
from omegaconf import OmegaConf

from ludometer.batch import Batch
from ludometer.envs.bang.engine import BangEngine
from ludometer.envs.bang.game import Bang, Summary
from ludometer.envs.engines.loop import LoopEngine
from ludometer.game import CHANCE, OVER
from ludometer.policy import choose, random_policy
from ludometer.support.errors import IllegalActionError, InputError, NoOracleError
from support.bang_scenes import Scene


def play_out(batch, rng):
    while len(rows := np.flatnonzero(batch.movers != OVER)):
        batch.step(rows, choose(random_policy, batch.decisions(rows), rng))
    return batch


@pytest.mark.parametrize(
    ("players", "counts"),
    [(4, [1, 0, 2, 1]), (5, [1, 1, 2, 1]), (6, [1, 1, 3, 1]), (7, [1, 2, 3, 1]), (8, [1, 2, 3, 2])],
)
def test_roles(players, counts):
    roles = Bang(players=players).roles
    assert [roles.count(role) for role in ("sheriff", "deputy", "outlaw", "renegade")] == counts


@pytest.mark.parametrize(
    "bad", [{"players": 3}, {"players": 9}, {"max_moves": 0}, {"player": 5}, {"rules_version": 1}]
)
def test_bad_settings_are_refused(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        Bang(**bad)


def test_the_config_file_holds_the_defaults():
    config = OmegaConf.create((files("ludometer.conf") / "game" / "bang.yaml").read_text())
    assert config == {"name": "bang", **Bang().model_dump()}


def test_bad_moves_and_players_are_refused():
    game = Bang()
    dealt = game.step(game.start(), 0)
    for state, move in [(game.start(), -1), (game.start(), 2**63), (dealt, 1), (dealt, 500)]:
        with pytest.raises(IllegalActionError):
            game.step(state, move)
    with pytest.raises(InputError, match="no player 5"):
        game.observe(dealt, 5)
    with pytest.raises(IndexError):
        BangEngine(game).observe(BangEngine(game).encode([dealt]), np.array([5]))
    with pytest.raises(InputError, match="not from a game of 4"):
        Bang(players=4).actions(dealt)
    with pytest.raises(NoOracleError, match="too many deals"):
        game.chances(game.start())


@pytest.mark.parametrize("players", [4, 8])
def test_one_seed_gives_one_game_on_either_engine(players):
    game, row = Bang(players=players), np.arange(1)
    assert game.mover(game.start()) == CHANCE
    compiled, looped = (
        play_out(Batch(engine(game), 1, np.random.default_rng(3)), np.random.default_rng(4))
        for engine in (BangEngine, LoopEngine)
    )
    assert compiled.state(0) == looped.state(0)
    assert (compiled.outcomes(row) == looped.outcomes(row)).all()
    assert (compiled.observe(row, row) == looped.observe(row, row)).all()


def test_the_engine_leaves_its_arguments_alone():
    engine = BangEngine(Bang())
    start = engine.start(3)
    dealt = engine.settle(start, np.random.default_rng(0))
    kept = dealt.copy()
    engine.step(dealt, engine.masks(dealt).argmax(axis=1))
    assert (start == engine.start(3)).all()
    assert (dealt == kept).all()


def test_a_snapshot_resumes_exactly():
    first, second = (Batch(BangEngine(Bang()), 8, np.random.default_rng(seed)) for seed in (0, 1))
    second.restore(first.snapshot())
    for batch in (first, second):
        play_out(batch, np.random.default_rng(2))
    assert [first.state(row) for row in range(8)] == [second.state(row) for row in range(8)]


def test_nobody_wins_a_capped_game():
    game, rng = Bang(max_moves=3), np.random.default_rng(0)
    batch = play_out(Batch(BangEngine(game), 4, rng), rng)
    assert batch.capped.all()
    assert not batch.outcomes(np.arange(4)).any()
    assert game.summary(batch.state(0)).winning_team is None


def test_without_characters_everyone_has_four_lives():
    game = Bang(characters=False)
    state = game.step(game.start(), 7)
    assert game.summary(state).characters == (None,) * 5
    assert [game.render(state, 0).count(life) for life in ("5/5", "4/4")] == [1, 4]


def test_summary_tells_seats_characters_and_the_winning_team():
    who = dict(enumerate(range(5)))
    s = Scene("SROOD", who=who, turn=4, hands={4: ["BANG!"]}, life={0: 1}).play("BANG!", 0)
    assert s.game.summary(s.state) == Summary(
        seats=(1, 5, 3, 4, 2),
        characters=("Bart Cassidy", "Jesse Jones", "Calamity Janet", "El Gringo", "Black Jack"),
        won=(False, False, True, True, False),
        winning_team="outlaws",
    )


def test_recorded_games_play_as_they_did():
    """If this fails after a deliberate change, raise `rules_version` or `layout_version`."""
    game, checksum = Bang(), 0
    for deal in range(5):
        state = game.step(game.start(), deal)
        while (player := game.mover(state)) != OVER:
            seen = np.array(game.observe(state, player), "<f4")
            checksum = zlib.crc32(seen.tobytes(), checksum)
            legal = game.actions(state)
            state = game.step(state, legal[checksum % len(legal)])
    assert (game.layout_version, checksum) == (1, 3098760507)
