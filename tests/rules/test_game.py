"""What is derived from `Rules`: actions, observations, text and identity."""

import pickle
import random
import shutil

import numpy as np
import pytest

from ludometer import CHANCE, OVER, InputError, make_game, prepare
from ludometer.batch import Batch
from ludometer.envs.engines.loop import LoopEngine
from ludometer.rules import Rules, pile, replay, slot
from ludometer.rules.game import RulesGame
from ludometer.support.user_code import load_member
from support.games import ROOT
from support.programs import checked

EXAMPLES = ROOT / "examples"


def example(path, **args):
    return RulesGame(load_member(f"{EXAMPLES / path}", "path", "")(**args))


def random_route(game, rng, most=200):
    state, route = game.start(), []
    while game.mover(state) != OVER and len(route) < most:
        route.append(rng.choice(game.actions(state)))
        state = game.step(state, route[-1])
    return route


def states_along(game, route):
    """As far as the moves are possible."""
    state = game.start()
    for move in route:
        if game.mover(state) == OVER or move not in game.actions(state):
            return
        yield state, move, (state := game.step(state, move))


def hidden_examples():
    files = [file for file in sorted(EXAMPLES.glob("*.py")) if "(Rules):" in file.read_text()]
    secretive = ('seen_by="owner"', "secret=True", "seen_by=player")
    return [file.name for file in files if any(words in file.read_text() for words in secretive)]


@pytest.mark.parametrize("file", hidden_examples())
def test_what_a_player_has_not_been_shown_changes_nothing_for_it(file):
    name = (EXAMPLES / file).read_text().partition("(Rules):")[0].rpartition(" ")[2]
    game, rng, compared = example(f"{file}:{name}"), random.Random(0), 0
    assert not game.perfect_information
    for _ in range(60):
        player, steps = (
            rng.randrange(len(game.roles)),
            [*states_along(game, random_route(game, rng))],
        )
        unseen = [
            at
            for at, (state, move, _) in enumerate(steps)
            if not game.events(state, move)[0].audience >> player & 1
        ]
        if not unseen:
            continue
        other, at = [move for _, move, _ in steps], rng.choice(unseen)
        other[at] = rng.choice(game.actions(steps[at][0]))
        for one, another in zip(steps, states_along(game, other), strict=False):
            told = [
                (game.narrate(*own[:2], player), game.render(own[2], player))
                for own in (one, another)
            ]
            ends = one[2], another[2]
            if told[0] != told[1] or game.mover(ends[0]) != game.mover(ends[1]):
                break
            assert game.observe(ends[0], player) == game.observe(ends[1], player)
            if game.mover(ends[0]) == player:
                assert game.actions(ends[0]) == game.actions(ends[1])
            compared += ends[0] != ends[1]
    assert compared > 10


def test_a_secret_in_a_local_variable_is_seen_only_once_it_is_shown(tmp_path):
    game = checked(
        """
        secret = self.roll(2, seen_by=1)
        self.choose(0, "wait", [1])
        self.show(0, "it was", secret)
        self.note(self.choose(0, "guess", [1, 2]) == secret)
        """,
        tmp_path,
    )
    one, other = ([s for *_, s in states_along(game, [0, 0, 0, face, 0])] for face in (0, 1))
    assert game.observe(one[3], 0) == game.observe(other[3], 0)
    assert game.observe(one[3], 1) != game.observe(other[3], 1)
    assert game.observe(one[4], 0) != game.observe(other[4], 0)
    assert game.narrate(one[3], 0, 0) == ["first chooses wait: 1", "first is shown it was: 1"]
    assert game.narrate(one[3], 0, 1) == ["first chooses wait: 1"]


@pytest.mark.parametrize(
    "path", ["pig.py:Pig", "cant_stop.py:CantStop", "yahtzee.py:Yahtzee", "guilds.py:Guilds"]
)
def test_with_nothing_hidden_the_observation_determines_the_state(path):
    game, rng = example(path), random.Random(0)
    states = {state for _ in range(10) for *_, state in states_along(game, random_route(game, rng))}
    assert game.perfect_information
    assert len({tuple(game.observe(state, 0)) for state in states}) == len(states) > 200


def test_a_face_down_deck_that_is_drawn_face_up_hides_nothing(tmp_path):
    assert checked("self.draw(self.deck, to=self.rows[0])", tmp_path).perfect_information
    assert not checked("self.draw(self.deck, to=self.hand[0])", tmp_path).perfect_information


def test_each_player_sees_its_own_discs_first():
    game = example("connect_four.py:ConnectFour", width=4, height=4)
    (board,) = game.layout.blocks
    *_, (*_, state) = states_along(game, [0, 3])

    def own_discs(player):
        seen = np.array(game.observe(state, player))[board.first :][: np.prod(board.shape)]
        return np.argwhere(seen.reshape(board.shape)[..., 1]).tolist()

    assert (own_discs(0), own_discs(1)) == ([[3, 0]], [[3, 3]])


def test_actions_have_names_and_remember_their_choice():
    game = example("court.py:Court")
    names = {
        game.describe(s, m) for s, m, _ in states_along(game, random_route(game, random.Random(1)))
    }
    assert game.choices[:3] == [("play", "Guard"), ("play", "Priest"), ("play", "Baron")]
    assert example("pig.py:Pig").choices == [("next", "hold"), ("next", "roll")]
    assert game.num_actions == 8 + 3 + 7
    assert any(name.startswith("play: ") for name in names)


@pytest.mark.parametrize("path", ["cant_stop.py:CantStop", "court.py:Court"])
def test_one_seed_deals_the_same_game_compiled_and_looped(path):
    prepared, ends = prepare(example(path).rules), []
    for engine in (prepared.engine, LoopEngine(prepared.game)):
        batch, row = Batch(engine, 1, np.random.default_rng(3)), np.arange(1)
        for _ in range(40):
            if batch.movers[0] != OVER:
                batch.step(row, batch.masks.argmax(axis=1))
        ends.append(batch.state(0))
    assert ends[0] == ends[1]


def test_a_move_that_is_not_possible_is_refused():
    game = example("pig.py:Pig")
    assert game.mover(game.start()) == CHANCE
    for move in (-1, 6, 10**9):
        with pytest.raises(InputError, match="not possible"):
            game.step(game.start(), move)


def test_replay_runs_plain_python(capsys):
    class Echo(Rules):
        def __init__(self):
            super().__init__(players=1)

        def play(self):
            die = self.roll(6)
            print("rolled", die)
            return [self.choose(0, "take", [0, 1])]

    assert replay(Echo(), [4]).moves == {0: 1, 1: 1}
    assert capsys.readouterr().out == "rolled 5\n"
    assert replay(Echo(), [4, 1]).outcomes == [1]


def test_an_edited_table_changes_the_game_and_an_edited_comment_does_not(tmp_path):
    code, table = (shutil.copy(EXAMPLES / f"guilds.{end}", tmp_path) for end in ("py", "csv"))

    def version_after(file, old, new):
        text = (tmp_path / file).read_text()
        assert old in text
        (tmp_path / file).write_text(text.replace(old, new))
        return prepare(make_game("custom", path=f"{code}:Guilds")).identity.rules_version

    first = version_after(code, "", "")
    assert version_after(code, "class Card", "# A remark.\n\nclass Card") == first
    second = version_after(table, "Statue,5", "Statue,6")
    assert len({first, second, version_after(code, "< 5 +", "< 4 +")}) == 3


@pytest.mark.parametrize(
    ("path", "version"),
    [("pig.py:Pig", 3647328635), ("court.py:Court", 1871954374), ("guilds.py:Guilds", 14335263)],
)
def test_the_compiler_keeps_the_layout_that_stored_policies_have(path, version):
    assert example(path).layout_version == version


def test_a_game_goes_to_another_process_with_its_identity():
    prepared = prepare(make_game("custom", path=f"{EXAMPLES}/court.py:Court"))
    copy = pickle.loads(pickle.dumps(prepared))
    assert (copy.identity, copy.game.start()) == (prepared.identity, prepared.game.start())


@pytest.mark.parametrize(
    ("declare", "words"),
    [
        (lambda: slot(10), r"such as range\(10\)"),
        (lambda: slot([]), "at least one"),
        (lambda: slot(range(3), seen_by="owner"), "needs per_player=True"),
        (lambda: pile(["ace", "ace"]), "Counter"),
        (lambda: pile({"ace": -1}), "fewer than none"),
    ],
)
def test_a_bad_declaration_says_what_to_write(declare, words):
    with pytest.raises((TypeError, ValueError), match=words):
        declare()
