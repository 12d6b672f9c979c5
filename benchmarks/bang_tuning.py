"""Search for better weights for Bang!'s scripted player, and test them on fresh deals.

Each game gives every role its own random change of weights, and is played again from the same
deal with the changes reversed. The weights then move towards the changes that won. The default
is a short run from the shipped weights: a gain near zero says that little is left to find.
"""

import argparse

import numpy as np

from ludometer.agents.bang.scripted import scripted_actions
from ludometer.agents.bang.styles import WEIGHTS, as_styles, shipped_weights
from ludometer.batch import Batch
from ludometer.envs.bang.cards import ROLE_NAMES
from ludometer.envs.bang.engine import BangEngine
from ludometer.envs.bang.game import Bang
from ludometer.figure import normal
from ludometer.playout import play_out, unless_forced
from ludometer.support.arrays import Floats, Ints
from ludometer.support.seeding import generator
from ludometer.support.terminal import progress, say, show_table

# Tables in rotation: the default size most often.
TABLES = (5, 4, 6, 5, 7, 5, 8)
DEALS_PER_ROUND = 2048
# A weight's changes have this spread, plus this share of its size.
SPREAD, SPREAD_SHARE = 0.12, 0.2
# The first round's step, in spreads per standard error of evidence.
RATE = 0.2
SHARED = np.array([isinstance(weight, float) for weight in WEIGHTS.values()])


def results(game: Bang, weights: Floats, rng: np.random.Generator) -> Floats:
    """Play a game for each set of weights (games × roles × weights). Returns games × roles."""
    styles, everyone = as_styles(weights), np.arange(len(weights))
    batch = Batch(BangEngine(game), len(weights), rng)

    def decide(rows: Ints) -> Ints:
        return scripted_actions(game.players, batch.decisions(rows), styles, rows)

    play_out(batch, unless_forced(batch, decide))
    has_role = np.array(game.roles)[:, np.newaxis] == ROLE_NAMES
    by_role: Floats = batch.outcomes(everyone) @ has_role / np.maximum(1, has_role.sum(axis=0))
    return by_role


def tune(weights: Floats, rounds: int, seed: int) -> Floats:
    spread = SPREAD + SPREAD_SHARE * np.abs(weights)
    with progress("Tuning", rounds) as advance:
        for number in range(rounds):
            game = Bang(players=TABLES[number % len(TABLES)])
            noise = generator(seed, "noise", number).normal(size=(DEALS_PER_ROUND, *weights.shape))
            forth, back = (
                results(game, weights + sign * spread * noise, generator(seed, "deals", number))
                for sign in (1, -1)
            )
            gain = forth - back
            errors = np.maximum(np.linalg.norm(gain, axis=0), 1)[:, np.newaxis]
            evidence = np.einsum("gr,grw->rw", gain, noise) / errors
            evidence[:, SHARED] = evidence[:, SHARED].sum(axis=0) / np.sqrt(len(ROLE_NAMES))
            weights = weights + RATE * (1 - number / rounds) * spread * evidence
            advance(1)
    return weights.round(2)


def compare(old: Floats, new: Floats, games: int, seed: int) -> list[list[str]]:
    """Each role's gain from new weights among the old, at five players, on the same deals."""

    def play(weights: Floats) -> Floats:
        return results(Bang(), np.tile(weights, (games, 1, 1)), generator(seed, "test"))

    before, rows = play(old), []
    for role, name in enumerate(ROLE_NAMES):
        mixed = old.copy()
        mixed[role] = new[role]
        gains = (play(mixed) - before)[:, role]
        gain = normal(gains.mean(), gains.std(ddof=1) / np.sqrt(games), "sampled")
        rows.append([name, f"{before[:, role].mean():.3f}", f"{gain:+.3f}"])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=14)
    parser.add_argument("--games", type=int, default=4000, help="per comparison")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--print-weights", action="store_true", help="in the form of styles.py")
    options = parser.parse_args()

    tuned = tune(shipped_weights(), options.rounds, options.seed)
    if options.print_weights:
        for name, column, is_shared in zip(WEIGHTS, tuned.T.tolist(), SHARED, strict=True):
            say(
                f'    "{name}": {column[0] if is_shared else tuple(column)},'.replace("nan", "None")
            )
    rows = compare(shipped_weights(), tuned, options.games, options.seed)
    show_table("Tuned weights in one role", ["role", "shipped win rate", "gain"], rows)


if __name__ == "__main__":
    main()
