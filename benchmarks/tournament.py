"""The round robin of Ur's eight principles: 28 matches of 10,000 games, once compiled."""

import time

from ludometer import make_game
from ludometer.agents.policies.players import as_policy
from ludometer.agents.ur.principles import PRINCIPLES
from ludometer.envs.prepared import prepare
from ludometer.measure.tournament import run_tournament

GAMES = 10_000

if __name__ == "__main__":
    game = make_game("ur")
    players = {name: as_policy(game, name) for name in PRINCIPLES}
    run_tournament(prepare(game), players, games=2, seed=0)  # loads the kernels
    wall, cpu = time.perf_counter(), time.process_time()
    matches = len(run_tournament(prepare(game), players, GAMES, seed=0).scores)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{matches} matches of {GAMES:,} games: {wall:.1f} s, {cpu:.1f} s of CPU")
