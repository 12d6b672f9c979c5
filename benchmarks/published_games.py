"""The whole `analyse` command, at default effort, on games that are too large to list."""

import argparse
import shutil
from pathlib import Path

import numpy as np

import ludometer
from ludometer.agents.search.searcher import Lookahead
from ludometer.batch import Batch
from ludometer.envs.ur import rules as ur
from ludometer.measure.intervals import Rate
from ludometer.measure.matches import play_batch
from ludometer.policy import combine, substitute
from ludometer.result import Result
from ludometer.rules.declarations import TURN
from ludometer.storage.documents import RESULT_FILE, read_result
from ludometer.storage.runs import POLICY_FILES
from support.commands import measure

EXAMPLES = Path(__file__).parents[1] / "examples"
RUNS = Path("outputs/published")
GAMES = {
    "yahtzee": [EXAMPLES / "yahtzee.py"],
    "slow-yahtzee": [Path(__file__).parent / "games" / "yahtzee.py"],
    "cant-stop": [EXAMPLES / "cant_stop.py"],
    "ur": [EXAMPLES / "ur.py", "oracle=false"],
    "bang": ["game=bang"],
}
GAMES_AGAINST_PERFECT_PLAY = 500


def perfect_ur(engine):
    """The built-in game's table, as a player of examples/ur.py."""
    oracle = ludometer.prepare(ludometer.make_game("ur")).require_oracle()
    at = {own.name: own.offset for own in engine.game.program.declarations}

    def values(codes, _):
        on = codes[:, at["on"] : at["on"] + 30].reshape(-1, 2, 15)
        sides = on @ 2 ** np.arange(15) + ur.ONE_AT_HOME * codes[:, at["home"] : at["home"] + 2]
        turns = zip(sides.tolist(), ((codes[:, TURN] - 1) // 2).tolist(), strict=True)
        states = [ur.pack(own[turn], own[1 - turn], turn, ur.NOT_ROLLED) for own, turn in turns]
        return oracle.values(np.array(states))

    return Lookahead(engine, values, 0)


def wins_at_ur(folder):
    """Against perfect play, as the mean of both seats: a half, less all that its moves lose."""
    game = ludometer.prepare(ludometer.make_game("custom", path=f"{EXAMPLES}/ur.py:Ur"))
    engine, rng = game.without_oracle().engine, np.random.default_rng(0)
    perfect, player = perfect_ur(engine), ludometer.load_policy(game, folder)
    scores, wins = np.full(GAMES_AGAINST_PERFECT_PLAY, 0.5), []

    def charge(rows, decisions, actions):
        values = perfect.action_values(decisions)
        scores[rows] -= (values.max(axis=1) - values[np.arange(len(rows)), actions]) / 2

    for seat in range(2):
        lineup = combine(substitute([perfect] * 2, seat, player))
        played = play_batch(Batch(engine, len(scores), rng), lineup, rng, charge)
        wins += [*played.outcomes[:, seat]]
    return Rate.adjusted(scores).figure, Rate.counted(np.array(wins)).figure


def seconds_after_estimate(folder):
    """Its last act is to store the best player. The rest is statistics, bans and the ladder."""
    return (folder / RESULT_FILE).stat().st_mtime - (folder / POLICY_FILES[None]).stat().st_mtime


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", nargs="+", choices=GAMES, default=GAMES)
    for name in parser.parse_args().games:
        shutil.rmtree(out := RUNS / name, ignore_errors=True)
        cost = measure("analyse", *GAMES[name], "seed=11", f"out={out}")
        result = Result.from_document(read_result(out))
        print(f"{name}: {cost.seconds:.0f} s, {seconds_after_estimate(out):.0f} after the estimate")
        print(f"    settled: {result['settled']}")
        for role, figures in result.roles.items():
            for figure in ("best_found", "optimal", "random", "skill"):
                print(f"    {role}, {figure}: {figures[figure]}", flush=True)
        if name == "ur":
            print("    against perfect play: {} adjusted, {} counted".format(*wins_at_ur(out)))
