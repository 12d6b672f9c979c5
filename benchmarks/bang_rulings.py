"""How often the rarer rulings of Bang! come up between scripted players."""

import argparse

import numpy as np

from ludometer import load_policy
from ludometer.envs import make_batch
from ludometer.envs.bang import actions, cards, table
from ludometer.envs.bang.game import Bang
from ludometer.envs.bang.kernels import Tables, tables_in
from ludometer.envs.bang.legal import SID_PRICE
from ludometer.policy import choose, has_choice
from ludometer.support.arrays import Bools, Ints
from ludometer.support.terminal import show_table


def situations(t: Tables, masks: Bools, moves: Ints, after: Tables) -> dict[str, Bools]:
    """Which of these moves are of each sort."""
    phase, hands, alive = t["phase"], t["count"][:, : table.FRONT], t["alive"] > 0
    asked = np.arange(cards.MAX_PLAYERS) == t["asked"][:, np.newaxis]
    sid, suzy = (alive & (t["character"] == who) for who in (cards.SID, cards.SUZY))
    sid_waits = sid & ~asked & (t["life"] < t["max_life"]) & (hands >= SID_PRICE)
    suzy_is_hit = suzy & (hands == 0) & (after["life"] < t["life"])
    suzy_runs_out = suzy & asked & (hands == 1) & (after["life"] <= 0)
    drinks = (phase == table.ASK_RESCUE) & (moves == actions.PLAY + cards.BEER)
    has_two_copies = masks[:, actions.TAKE : actions.GIVE_UP].any(axis=1)
    ages = (np.arange(table.JOURNAL_LENGTH) - t["events"][:, np.newaxis]) % table.JOURNAL_LENGTH
    is_new = ages < (after["events"] - t["events"])[:, np.newaxis]
    penalised = (is_new & (after["journal"][..., table.WHAT] == table.PENALISED)).any(axis=1)
    pedro_lives = ((after["alive"] > 0) & (after["character"] == cards.PEDRO)).any(axis=1)
    return {
        "Any decision": has_choice(masks),
        "Sid is asked between cards": (t["interrupted"] > 0) & (t["owed"] == 0),
        "Sid could heal before another's play": (phase == table.ASK_PLAY) & sid_waits.any(axis=1),
        "Kit has copies to choose between": (phase == table.ASK_KIT) & has_two_copies,
        "The eliminated choose a top discard": (asked & ~alive).any(axis=1) & has_choice(masks),
        "The Sheriff is penalised while Pedro lives": penalised & pedro_lives,
        "Suzy loses a Duel with no cards": (phase == table.ASK_DUEL) & suzy_is_hit.any(axis=1),
        "Suzy's last card is a Beer that does not save her": drinks & suzy_runs_out.any(axis=1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=5)
    parser.add_argument("--games", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=100)
    options = parser.parse_args()

    game, rng = Bang(players=options.players), np.random.default_rng(options.seed)
    batch, policy = (
        make_batch(game, options.games, seed=options.seed),
        load_policy(game, "scripted"),
    )
    counts: dict[str, Ints] = {}
    after = tables_in(batch.snapshot()["games/codes"])
    while len(rows := np.flatnonzero(batch.movers >= 0)):
        before, decisions = after[rows], batch.decisions(rows)
        batch.step(rows, moves := choose(policy, decisions, rng))
        after = tables_in(batch.snapshot()["games/codes"])
        for name, found in situations(before, decisions.masks, moves, after[rows]).items():
            counts.setdefault(name, np.zeros(options.games, np.int64))[rows] += found

    def per_100(times: Ints) -> str:
        return f"{100 * times.mean():.1f} ± {196 * times.std(ddof=1) / len(times) ** 0.5:.1f}"

    show_table(
        f"{options.games:,} games of {options.players} scripted players, with 95% intervals",
        ["situation", "times in 100 games"],
        [[name, per_100(times)] for name, times in counts.items()],
    )


if __name__ == "__main__":
    main()
