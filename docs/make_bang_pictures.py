"""Draw how a trained player plays Bang!, beside `scripted`: python docs/make_bang_pictures.py RUN.

Each plays every seat of its own games. An attack is a BANG!, a Duel or a Jail aimed at another
player. Panic! and Cat Balou are left out, as they also free a friend from Jail or Dynamite.
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from ludometer import load_policy, prepare
from ludometer.batch import Batch
from ludometer.envs.bang import actions
from ludometer.envs.bang.cards import DEPUTY, OUTLAW, ROLE_NAMES, ROLES, SHERIFF
from ludometer.envs.bang.kernels import tables_in
from ludometer.figure import Figure
from ludometer.measure.intervals import win_rate
from ludometer.playout import play_out
from ludometer.policy import choose, codes_in
from ludometer.report.plots.style import BLUE, GREY, ORANGE, new_chart, save_png
from ludometer.support.arrays import Bools, Ints
from ludometer.support.terminal import show_table

IMAGES = Path("docs/images")
GAMES, PLAYERS = 20_000, 5
ROUNDS = range(1, 8)
ATTACKS = (actions.AIM_BANG, actions.AIM_MISSED, actions.AIM_DUEL, actions.AIM_JAIL)
COLOURS = {"scripted": ORANGE, "trained": BLUE}
ROLE_LABELS = [name.title() for name in ROLE_NAMES]


class Attacks(NamedTuple):
    """A row for each attack."""

    games: Ints
    rounds: Ints
    attackers: Ints
    victims: Ints
    # How many players of each role the same card could have been aimed at.
    in_reach: Ints


def watch(player: str) -> Attacks:
    bang, rng = prepare("bang"), np.random.default_rng(0)
    policy, batch = load_policy(bang, player), Batch(bang.engine, GAMES, rng)
    rounds, turns, found = np.ones(GAMES, int), np.zeros(GAMES, int), []

    def decide(games: Ints) -> Ints:
        decisions = batch.decisions(games)
        chosen, t = choose(policy, decisions, rng), tables_in(codes_in(bang.engine, decisions))
        rounds[games] += t["turn"] < turns[games]
        turns[games] = t["turn"]
        aims, steps = np.divmod(chosen - actions.AIM, PLAYERS)
        rows = np.flatnonzero(np.isin(aims, ATTACKS) & (steps > 0))
        clockwise = np.arange(PLAYERS)
        roles = t["role"][rows[:, None], (t["asked"][rows, None] + clockwise) % PLAYERS]
        legal = decisions.masks[rows[:, None], (chosen - steps)[rows, None] + clockwise]
        in_reach = ((roles[:, 1:, None] == np.arange(ROLES)) & legal[:, 1:, None]).sum(axis=1)
        victims = roles[np.arange(len(rows)), steps[rows]]
        found.append((games[rows], rounds[games[rows]], roles[:, 0], victims, in_reach))
        return chosen

    play_out(batch, decide)
    return Attacks(*map(np.concatenate, zip(*found, strict=True)))


def share(attacks: Attacks, hits: np.ndarray, among: Bools) -> Figure:
    """The mean of `hits` over some attacks. Games are independent, and their attacks are not."""
    games, value = attacks.games[among], hits[among].mean()
    variance = np.square(np.bincount(games, hits[among] - value) / len(games)).sum()
    independent = value * (1 - value) / variance if variance else len(np.unique(games))
    return win_rate(value * independent, independent)


def draw_by_round(axes: Axes, figures: list[Figure], label: str) -> None:
    values, lows, highs = ([f[key] for f in figures] for key in ("value", "low", "high"))
    axes.plot(ROUNDS, values, "o-", color=COLOURS[label], label=label)
    axes.fill_between(ROUNDS, lows, highs, color=COLOURS[label], alpha=0.2, linewidth=0)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlabel("round")


def draw_inference(watched: dict[str, Attacks]) -> None:
    with new_chart(8, 3.4) as chart:
        panels = chart.subplots(1, 2, sharey=True)
        cases = [(SHERIFF, OUTLAW, DEPUTY), (OUTLAW, DEPUTY, OUTLAW)]
        for axes, (attacker, foe, friend) in zip(panels, cases, strict=True):
            for label, a in watched.items():
                foes, friends = a.in_reach[:, foe], a.in_reach[:, friend]
                torn = (a.attackers == attacker) & (foes * friends > 0)
                torn &= np.isin(a.victims, (foe, friend))
                by_round = [torn & (a.rounds == r) for r in ROUNDS]
                draw_by_round(axes, [share(a, a.victims == foe, r) for r in by_round], label)
                blind = [np.mean(foes[r] / (foes + friends)[r]) for r in by_round]
                axes.plot(ROUNDS, blind, ":", color=COLOURS[label], label=f"{label}: a blind pick")
        panels[0].set(
            title="The Sheriff picks an Outlaw,\nnot the Deputy", ylabel="of such attacks"
        )
        panels[1].set(title="An Outlaw picks the Deputy,\nnot its partner")
        panels[1].legend(loc="best")
        save_png(chart, IMAGES / "bang_inference.png", ours=True)


def draw_targets(watched: dict[str, Attacks]) -> None:
    with new_chart(8, 3.4) as chart:
        for axes, (label, a) in zip(chart.subplots(1, 2), watched.items(), strict=True):
            counts = np.zeros((ROLES, ROLES))
            np.add.at(counts, (a.attackers, a.victims), 1 / GAMES)
            axes.imshow(counts, cmap="Blues", vmin=0, vmax=8, aspect="auto")
            for (row, column), count in np.ndenumerate(counts):
                colour = "white" if count > 4.5 else "black" if count else GREY
                axes.text(column, row, f"{count:.2f}", ha="center", va="center", color=colour)
            axes.set(title=f"{label}: attacks a game", xlabel="target", ylabel="attacker")
            axes.set_xticks(range(ROLES), ROLE_LABELS)
            axes.set_yticks(range(ROLES), ROLE_LABELS)
            axes.grid(False)
        save_png(chart, IMAGES / "bang_targets.png", ours=True)


def draw_deputy(watched: dict[str, Attacks]) -> None:
    rows = []
    with new_chart(5, 3.2) as chart:
        axes = chart.subplots()
        for label, a in watched.items():
            own, hits = a.attackers == DEPUTY, a.victims == SHERIFF
            draw_by_round(axes, [share(a, hits, own & (a.rounds == r)) for r in ROUNDS], label)
            rows.append([label, f"{(own & hits).sum():,}", f"{own.sum():,}"])
        axes.set(title="The Deputy attacks the Sheriff", ylabel="of the Deputy's attacks")
        axes.legend()
        save_png(chart, IMAGES / "bang_deputy.png", ours=True)
    show_table(f"The Deputy's attacks in {GAMES:,} games", ["", "on the Sheriff", "in all"], rows)


if __name__ == "__main__":
    watched = {"scripted": watch("scripted"), "trained": watch(sys.argv[1])}
    for draw in (draw_inference, draw_targets, draw_deputy):
        draw(watched)
