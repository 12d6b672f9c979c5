from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ludometer import CHANCE, OVER, Batch, InputError, evaluate, load_policy, make_game, solve
from ludometer.envs.engines.loop import LoopEngine
from ludometer.envs.prepared import prepare
from ludometer.measure.matches import play
from ludometer.policy import codes_in, random_policy, with_noise
from support.games import DUEL_ENDS, Drawn, coin_toss, oracle_of, shootout


def values(result, role):
    return {name: figure and figure.value for name, figure in result["roles"][role].items()}


def test_a_cycle_by_hand():
    result = solve(shootout())
    first = values(result, "first")
    # A random shot hits 3/8 of the time, so p = 3/8 + (5/8)(1/2)p.
    assert (first["optimal"], first["random"]) == pytest.approx((2 / 3, 6 / 11), abs=1e-12)
    assert first["skill"] == pytest.approx(2 / 11)
    assert first["elo_span"] == pytest.approx(400 * np.log10(2 / (6 / 5)))
    assert result["game_length"].value == pytest.approx(2)


def test_a_coin_toss_has_no_skill():
    assert values(solve(coin_toss()), "first")["skill"] == 0


def test_a_role_that_cannot_win_has_no_score_and_says_why():
    result = solve(Drawn({0: (0, ["first wins", "second wins"]), **DUEL_ENDS}))
    assert values(result, "second")["skill"] is None
    assert any("second: skill is undefined" in note for note in result["notes"])


def test_the_cap_is_part_of_the_game():
    result = solve(shootout(max_moves=3))
    assert values(result, "first")["optimal"] == pytest.approx(1 / 2 + 1 / 8)
    assert result["capped_rate"].value == pytest.approx(1 / 8)


def random_graph(seed, ends):
    """Eight decisions, each move of which may end the game or lead to any decision."""
    rng, graph = np.random.default_rng(seed), {}
    for node in range(8):
        graph[node] = (int(rng.integers(2)), [(node, 0), (node, 1)])
        for action in range(2):
            after = [int(rng.integers(8)), int(rng.integers(8)), str(rng.choice(list(ends)))]
            graph[node, action] = (CHANCE, list(zip(after, rng.dirichlet([1, 1, 1]), strict=True)))
    return graph | ends


def by_linear_algebra(graph, chance_of_1):
    """The first player's win rate when each decision takes action 1 with the given chance."""
    flow, wins = np.eye(8), np.zeros(8)
    for node, action in product(range(8), range(2)):
        for after, chance in graph[node, action][1]:
            share = chance * (chance_of_1[node] if action else 1 - chance_of_1[node])
            if isinstance(after, int):
                flow[node, after] -= share
            else:
                wins[node] += share * graph[after][1][0]
    return np.linalg.solve(flow, wins)[0]


def all_strategy_pairs(graph, first_at_random=False):
    """The first player's win rate for every pair of pure strategies."""
    mine, theirs = ([n for n in range(8) if graph[n][0] == player] for player in range(2))
    own = [[0.5] * len(mine)] if first_at_random else product([0, 1], repeat=len(mine))
    replies = list(product([0, 1], repeat=len(theirs)))
    rates = [
        [by_linear_algebra(graph, dict(zip(mine + theirs, [*a, *b], strict=True))) for b in replies]
        for a in own
    ]
    return np.array(rates)


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_duels_with_cycles_agree_with_trying_every_strategy(seed):
    graph = random_graph(seed, DUEL_ENDS | {"draw": (OVER, (0.5, 0.5))})
    first = values(solve(Drawn(graph)), "first")
    assert first["optimal"] == pytest.approx(all_strategy_pairs(graph).min(1).max(), abs=1e-10)
    exploited = all_strategy_pairs(graph, first_at_random=True).min()
    assert first["random_exploited"] == pytest.approx(exploited, abs=1e-10)


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_cooperative_games_agree_with_trying_every_strategy(seed):
    graph = random_graph(seed, {"win": (OVER, (1, 1)), "loss": (OVER, (0, 0))})
    second = values(solve(Drawn(graph)), "second")
    assert second["optimal"] == pytest.approx(all_strategy_pairs(graph).max(), abs=1e-10)
    assert "random_exploited" not in second


THREE_ENDS = {"a": (OVER, (1, 0, 0)), "b": (OVER, (0, 1, 0)), "c": (OVER, (0, 0, 1))}


def test_three_players_by_backward_induction():
    graph = {
        0: (0, [1, "gamble"]),
        1: (1, ["a", 2]),
        2: (2, ["b", "c"]),  # c wins here, so b is indifferent at 1, and tosses a coin
        "gamble": (CHANCE, [("a", 0.4), ("b", 0.6)]),
    }
    result = solve(Drawn(graph | THREE_ENDS, roles=("a", "b", "c")))
    assert [values(result, role)["optimal"] for role in "abc"] == [0.5, 0, 0.5]
    assert values(result, "a")["random"] == pytest.approx(0.45)
    assert any("several equilibria" in note for note in result["notes"])


def test_only_one_player_of_a_shared_role_deviates():
    graph = {0: (0, [1, "loss"]), 1: (1, ["win", "loss"])}
    ends = {"win": (OVER, (1, 1)), "loss": (OVER, (0, 0))}
    assert values(solve(Drawn(graph | ends, roles=("crew", "crew"))), "crew")["random"] == 0.5


STALLING = {0: (0, [1, "second wins"]), 1: (1, [0, "first wins"]), **DUEL_ENDS}
THREE_IN_A_RING = {0: (0, [1, "a"]), 1: (1, [2, "b"]), 2: (2, [0, "c"]), **THREE_ENDS}


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        (shootout(perfect_information=False), "hidden information"),
        (shootout(draw=lambda state, rng: int(rng.integers(2))), "draws its chance"),
        (Drawn(STALLING), "from ever ending"),
        (Drawn(THREE_IN_A_RING, roles=("a", "b", "c")), "has cycles"),
    ],
)
def test_no_sound_answer_means_a_reason_and_a_pointer(game, reason):
    with pytest.raises(InputError, match=f"{reason}.*`analyse`"):
        solve(game)


def test_a_solo_players_endless_pass_is_merely_a_loss():
    graph = {0: (0, [0, "toss"]), "toss": (CHANCE, [("win", 0.3), ("loss", 0.7)])}
    game = Drawn(graph | {"win": (OVER, [1]), "loss": (OVER, [0])}, roles=("solo",))
    assert values(solve(game), "solo")["optimal"] == pytest.approx(0.3)
    assert oracle_of(game).win_rates([lambda decisions: [0]]) == [0]


def test_exact_win_rates_agree_with_simulation():
    game = make_game("blackjack2")
    oracle = oracle_of(game)
    lineup = [with_noise(oracle, 0.3), random_policy]
    sampled = play(prepare(game), lineup, 200_000, np.random.default_rng(0)).outcomes.mean(axis=0)
    assert oracle.win_rates(lineup) == pytest.approx(sampled, abs=0.004)


def test_a_policy_is_asked_once_for_the_whole_game():
    game, sizes = make_game("blackjack2"), []

    def counting(decisions):
        sizes.append(len(decisions))
        return random_policy(decisions)

    oracle_of(game).win_rates([counting, counting])
    assert len(sizes) == 1


def test_a_changed_game_is_solved_again():
    game = shootout()
    assert values(evaluate(game, "oracle"), "first")["agent"] == pytest.approx(2 / 3)
    game.max_moves = 1
    assert values(evaluate(game, "oracle"), "first")["agent"] == pytest.approx(1 / 2)


class Lottery:
    """One draw, at the odds that a subclass keeps somewhere."""

    __slots__ = ()
    roles, num_actions, perfect_information = ("player",), 1, True

    def start(self):
        return "draw"

    def mover(self, state):
        return CHANCE if state == "draw" else OVER

    def chances(self, state):
        return [(0, 1 - self.odds), (1, self.odds)]

    def actions(self, state):
        return [0]

    def step(self, state, move):
        return move

    def outcome(self, state):
        return [state]

    def observe(self, state, player):
        return [0]


def test_a_change_is_noticed_wherever_the_game_keeps_it():
    class Slotted(Lottery):
        __slots__ = ("odds",)

    class Shared(Lottery):
        odds = 0.5

    class Prize:
        odds = 0.5

    class Nested(Lottery):
        odds = property(lambda self: self.prizes["top"][0].odds)

    class Tabled(Lottery):
        odds = property(lambda self: self.table[2500])

    slotted, shared, nested, tabled = Slotted(), Shared(), Nested(), Tabled()
    prize, tabled.table = Prize(), np.zeros(5000)
    nested.prizes, prize.game = {"top": [prize]}, nested
    for odds in (0.2, 0.7):
        slotted.odds = Shared.odds = prize.odds = tabled.table[2500] = odds
        for game in (slotted, shared, nested, tabled):
            assert values(solve(game), "player")["optimal"] == odds


def test_a_prepared_game_is_solved_once():
    class Counting(Drawn):
        def step(self, state, move):
            steps.append(move)
            return super().step(state, move)

    steps = []
    prepared = prepare(Counting(shootout().graph))
    solve(prepared)
    steps.clear()
    assert values(evaluate(prepared, "oracle"), "first")["agent"] == pytest.approx(2 / 3)
    assert not steps


def test_an_oracle_counts_the_moves_of_a_capped_game_that_another_engine_dealt():
    foreign = load_policy(shootout(max_moves=3), "oracle")
    assert values(evaluate(shootout(max_moves=3), foreign), "first")["regret"] == 0
    batch = Batch(LoopEngine(shootout(max_moves=3)), 200, np.random.default_rng(0))
    # The first player's chances with three moves left, and then with two and one.
    for wanted in (1 / 2 + 1 / 8, 1 / 4, 1 / 2):
        rows = np.flatnonzero(batch.movers != OVER)
        codes = codes_in(foreign.engine, batch.decisions(rows))
        assert foreign.values(codes)[:, 0] == pytest.approx(wanted)
        batch.step(rows, np.zeros_like(rows))
    with pytest.raises(InputError, match="other rules"):
        evaluate(shootout(max_moves=2), foreign)


def test_play_that_can_never_end_is_not_waited_out():
    graph = {"toss": (CHANCE, [("win", 0.25), ("maze", 0.75)]), "maze": (0, ["maze", "win"])}
    game, calls = Drawn(graph | {"win": (OVER, [1])}, roles=("solo",)), []

    def circling(decisions):
        calls.append(len(decisions))
        return [0] * len(decisions)

    result = evaluate(game, circling, games=1000)
    assert values(result, "solo")["agent"] == 0.25
    assert result["game_length"].low < 75_000 < result["game_length"].high
    assert any("100,000 moves" in note for note in result["notes"])
    assert len(calls) < 2000


def test_a_long_game_is_played_to_its_end():
    game = Drawn({0: (0, [0, "win"]), "win": (OVER, [1])}, roles=("solo",))
    result = evaluate(game, lambda decisions: [[0.998, 0.002, 0, 0]] * len(decisions), games=200)
    assert result["game_length"].low < 500 < result["game_length"].high
    assert not any("100,000 moves" in note for note in result["notes"])


def test_opponents_need_not_cover_the_one_role_that_is_evaluated():
    result = evaluate("blackjack2", {"player": "random"}, opponents={"dealer": "oracle"})
    assert values(result, "player")["agent"] == pytest.approx(347 / 3360)
    with pytest.raises(InputError, match="no policy is given for the role 'player'"):
        evaluate("blackjack2", "random", opponents={"dealer": "oracle"})
