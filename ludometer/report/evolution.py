"""What `evolve` found, in the terminal."""

from ludometer.agents.ur.evolution.exhaustive import Search
from ludometer.agents.ur.evolution.ladder import Evolution
from ludometer.envs.registry import Identity
from ludometer.report.ratings import show_ratings
from ludometer.support.terminal import say, show_table

_CONTENDERS_SHOWN = 30


def show_evolution(game: Identity, found: Evolution) -> None:
    """The evolved ladder and its champion."""
    show_ratings(f"The ladder for {game}", found.ladder)
    say(f"Champion: {found.champion}")
    say(f"It wins {found.vs_heled:.1%} against Heled's champion.")


def show_search(game: Identity, found: Search) -> None:
    """The best filters, and where Heled's champion stands among them."""
    say(f"{game}: {found.filters:,} filters, {found.behaviours:,} behaviours.\n")
    show_table(
        "The best, and those that cannot be told from it",
        ["shortest filter", "filters", "behind the best"],
        (
            [contender.player, f"{1 + len(contender.alike):,}", f"{contender.behind_best:z.3%}"]
            for contender in found.contenders[:_CONTENDERS_SHOWN]
        ),
    )
    if (unshown := len(found.contenders) - _CONTENDERS_SHOWN) > 0:
        say(f"result.json lists {unshown:,} more.\n")
    say("An interval may leave out 0: the race's test is stricter, as it compares so many.\n")
    best, heled = found.best, found.heled
    say(f"The best, {best.player}, wins {best.win_rate:.2%} of fresh games against perfect play.")
    say(f"Heled's champion, {heled.player}, wins {heled.win_rate:.2%}.")
    say(f"It is {heled.behind_best:z.3%} behind, and its rank is {heled.rank:,.0f}.")
    for contender in found.contenders:
        if heled.player in contender.alike:
            say(f"It is among those that cannot be told from the best, as {contender.player}.")
