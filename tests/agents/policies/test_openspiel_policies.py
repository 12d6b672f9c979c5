"""OpenSpiel's own policies, measured here and by OpenSpiel."""

import pytest

from ludometer import InputError, evaluate, make_game
from support.running import ludometer

pyspiel = pytest.importorskip("pyspiel")


def solved_a_little(game):
    solver = pyspiel.CFRSolver(game)
    for _ in range(5):
        solver.evaluate_and_update_policy()
    return solver.tabular_average_policy()


def exploitability(result):
    return sum(figures["exploitability"].value for figures in result.roles.values()) / 2


@pytest.mark.medium
def test_its_policies_have_the_figures_that_it_finds(tmp_path):
    from open_spiel.python import policy

    spiel, game = pyspiel.load_game("kuhn_poker"), make_game("openspiel", id="kuhn_poker")
    table = solved_a_little(spiel)
    value = pyspiel.expected_returns(spiel.new_initial_state(), table, -1, True)[0]
    for own in (table, policy.pyspiel_policy_to_python_policy(spiel, table)):
        result = evaluate(game, own, opponents=own, games=10)
        assert exploitability(result) == pytest.approx(pyspiel.exploitability(spiel, table))
        assert result.roles["first"]["agent"].value == pytest.approx(value)

    (file := tmp_path / "mine.py").write_text(
        "import pyspiel\nfrom open_spiel.python.policy import TabularPolicy\n"
        "uniform = TabularPolicy(pyspiel.load_game('kuhn_poker'))\n"
    )
    arguments = "game=openspiel", "game.id=kuhn_poker", f"policy={file}:uniform", "games=10"
    first = ludometer("evaluate", tmp_path / "out", *arguments)["roles"]["first"]
    assert first["agent"] == first["agent_random"]

    with pytest.raises(InputError, match="play OpenSpiel's games"):
        evaluate("blackjack", table)
    with pytest.raises(InputError, match="Was it made for"):
        evaluate(make_game("openspiel", id="kuhn_poker", args={"players": 3}), table)


class ByTheOpening:
    """Plays by how the game began, which a position does not tell."""

    def action_probabilities(self, state):
        legal = state.legal_actions()
        return {legal[sum(state.history()[:1]) % len(legal)]: 1.0}


@pytest.mark.medium
def test_a_policy_that_reads_the_history_is_never_given_merged_states():
    settings = {"id": "nim", "args": {"pile_sizes": "2;2;3"}}
    with pytest.raises(InputError, match="merge=False"):
        evaluate(make_game("openspiel", **settings), ByTheOpening())

    def first_wins(state):
        if state.is_terminal():
            return state.returns()[0] > 0
        own = state.current_player() == 0
        moves = ByTheOpening().action_probabilities(state) if own else state.legal_actions()
        return sum(first_wins(state.child(move)) for move in moves) / len(moves)

    game = make_game("openspiel", merge=False, **settings)
    found = evaluate(game, ByTheOpening(), opponents="random", games=10).roles["first"]["agent"]
    start = pyspiel.load_game("nim", settings["args"]).new_initial_state()
    assert (found.value, found.method) == (pytest.approx(first_wins(start)), "exact")
