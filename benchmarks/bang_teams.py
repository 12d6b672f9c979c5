"""How the scripted player does in Bang!: by team and table size, and by role against chance."""

import argparse

import numpy as np

from ludometer.agents.bang.scripted import load_scripted
from ludometer.envs.bang.cards import ROLE_COUNTS
from ludometer.envs.bang.game import TEAM_OF, Bang
from ludometer.envs.prepared import prepare
from ludometer.game import player_of, role_names
from ludometer.measure.intervals import win_rate
from ludometer.measure.matches import play
from ludometer.policy import Policy, random_policy, substitute
from ludometer.support.arrays import Bools, Floats
from ludometer.support.seeding import generator
from ludometer.support.terminal import show_table

TEAMS = ("law", "outlaws", "renegade")


def percent(wins: Floats | Bools) -> str:
    rate = win_rate(float(wins.sum()), len(wins))
    return f"{100 * rate.value:.1f} [{100 * rate.low:.1f}, {100 * rate.high:.1f}]"


def scripted(game: Bang) -> Policy:
    policy = load_scripted(game, "scripted")
    assert policy is not None
    return policy


def team_row(game: Bang, games: int, seed: int) -> list[str]:
    lineup = [scripted(game)] * game.players
    played = play(prepare(game), lineup, games, generator(seed, "teams", game.players))
    teams = np.array([TEAM_OF[role] for role in game.roles])
    rates = [percent(played.outcomes[:, teams == team].any(axis=1)) for team in TEAMS]
    return [str(game.players), *rates, f"{played.lengths.mean():.0f}", str(played.capped.sum())]


def role_row(game: Bang, role: str, games: int, seed: int) -> list[str]:
    player, both, row = player_of(game, role), (scripted(game), random_policy), [role]
    for others in both:
        for policy in both:
            lineup = substitute([others] * game.players, player, policy)
            played = play(prepare(game), lineup, games, generator(seed, "roles", role, len(row)))
            row.append(percent(played.outcomes[:, player]))
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=5000, help="per table size")
    parser.add_argument("--role-games", type=int, default=2000, help="per figure by role")
    parser.add_argument("--seed", type=int, default=100)
    options = parser.parse_args()

    show_table(
        "Games won by each team, in percent, with every player scripted",
        ["players", *TEAMS, "mean moves", "capped"],
        [team_row(Bang(players=n), options.games, options.seed) for n in ROLE_COUNTS],
    )
    names, game = ("scripted", "random"), Bang()
    show_table(
        "Games won by one player of five, in percent",
        ["role", *(f"{one} among {others}" for others in names for one in names)],
        [role_row(game, role, options.role_games, options.seed) for role in role_names(game)],
    )


if __name__ == "__main__":
    main()
