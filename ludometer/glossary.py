"""Every figure's name, label, meaning and format. The terminal, pages and docs all read this."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf

from ludometer.figure import Figure
from ludometer.scale import Scale, Unit


@dataclass(frozen=True)
class Term:
    label: str
    meaning: str
    # No interval may reach beyond these, in a game of wins and losses.
    limits: tuple[float, float] = (0, 1)
    # Why the figure can be undefined, where it can.
    undefined: str = ""
    decimals: int = 4
    # A final figure that TensorBoard's table of runs can be sorted by.
    headline: bool = False
    # With no opponents some figures repeat another, or mean nothing.
    needs_opponents: bool = False
    # How the figure turns into a game's own units.
    unit: Unit = "level"

    def why_undefined(self, scale: Scale) -> str:
        if scale.in_points and self.unit == "odds":
            return "it needs chances of winning, and this game is scored in points"
        return scale.reword(self.undefined)

    def show(self, figure: Figure | None, known: bool = True) -> str:
        """The figure as text. An exact rate has two more decimals, in place of an interval.

        One that is not `known`, as `Result.knows` tells, is only a range.
        """
        if figure is None:
            return "undefined"
        if not known:
            return f"{figure.low:.{self.decimals}f} to {figure.high:.{self.decimals}f}"
        if figure.method == "exact" and 0 < abs(figure.value) < 1e-6:
            return f"{figure:.3e}"
        precise = figure.method == "exact" and self.decimals == Term.decimals
        return f"{figure:.{self.decimals + 2 * precise}f}"


_SCORE = (-inf, 1)
_NEVER_WINS = "the role never wins, even with optimal play"

# In the order of a summary, where each trained figure stands beside the exact one it estimates.
FIGURES = {
    "agent": Term(
        "agent's win rate",
        "The policy's win rate against the given opponents. In `train` they are the frozen others",
        headline=True,
    ),
    "vs_optimal": Term(
        "agent's against optimal play",
        "The policy's win rate against optimal opponents",
        needs_opponents=True,
    ),
    "vs_baseline": Term(
        "agent's against the baseline",
        "In `report`, for a game with no oracle: the policy's win rate against the game's "
        "scripted player, or else against `random`",
    ),
    "optimal": Term(
        "optimal win rate", "The win rate when everyone plays optimally, which is the ceiling"
    ),
    "best_found": Term(
        "best play found",
        "In an estimate, the win rate of the strongest player that was found, in every seat. It "
        "is a measured fact, and may be far from `optimal`",
    ),
    "regret": Term(
        "regret",
        "`optimal` − `vs_optimal`: what the policy gives away against optimal opponents",
        headline=True,
        unit="difference",
    ),
    "worst_case": Term(
        "agent's against a best response",
        "The policy's win rate when its one opponent knows it, and plays its best against it",
        needs_opponents=True,
    ),
    "exploitability": Term(
        "exploitability",
        "`optimal` − `worst_case`: what a best response takes from the policy. It is 0 only for an "
        "equilibrium policy. Its mean over two roles is half of OpenSpiel's NashConv",
        limits=(-1, 1),
        headline=True,
        needs_opponents=True,
        unit="difference",
    ),
    "best_response_gain": Term(
        "best-response gain",
        "What the role gains by leaving the policy that all are playing (in `train`, the frozen "
        "one) for its best response. The gains add up to NashConv. Where the game cannot be "
        "listed, `agent` stands for that response, and the true gain is at least this",
        limits=(-1, 1),
        undefined="a solo game has no others to respond to",
        headline=True,
        needs_opponents=True,
        unit="difference",
    ),
    "agent_random": Term(
        "random, same opponents",
        "A random player's win rate against the same opponents as the policy's",
        needs_opponents=True,
    ),
    "random": Term(
        "random, optimal opponents",
        "The win rate of a player who picks uniformly among the legal actions, while the others "
        "play optimally. This is the floor",
    ),
    "random_lenient": Term(
        "random, lenient optimal opponents",
        "With hidden information, the same against the equilibrium that is easiest on a random "
        "player. `random` is against the hardest",
    ),
    "agent_edge": Term(
        "edge, agent's",
        "`agent` − `agent_random`: what these agents gain over random play",
        limits=(-1, 1),
        unit="difference",
    ),
    "edge": Term(
        "edge",
        "`optimal` − `random`: what perfect play gains over random play, in the game's own units",
        limits=(-1, 1),
        unit="difference",
    ),
    "agent_skill": Term(
        "skill score, agent's",
        "1 − `agent_random` / `agent`: the score that these agents show. It is negative for an "
        "agent that is worse than random",
        _SCORE,
        undefined="the agent never won",
        headline=True,
        unit="unit-free",
    ),
    "skill": Term(
        "skill score",
        "1 − `random` / `optimal`: the share of a perfect player's wins that a random player "
        "would not get. In points, both are measured from the lowest outcome",
        _SCORE,
        _NEVER_WINS,
        unit="unit-free",
    ),
    "elo_span": Term(
        "Elo span",
        "400 log10 of the odds ratio of ceiling to floor. It still separates games whose scores "
        "are all near 1",
        (-inf, inf),
        "a win rate of 0 or 1 is infinitely far away in Elo",
        decimals=1,
        unit="odds",
    ),
    "agent_random_exploited": Term(
        "random, exploited by agents",
        "A random player's win rate once the others have retrained against it",
        undefined="a solo game has no others to exploit a random player",
    ),
    "random_exploited": Term(
        "random, exploited optimally",
        "A random player's win rate when the others play their best response to it",
    ),
    "agent_skill_exploited": Term(
        "exploited score, agent's",
        "1 − `agent_random_exploited` / `agent`",
        _SCORE,
        "it needs opponents, and an agent that wins",
        unit="unit-free",
    ),
    "skill_exploited": Term(
        "exploited score",
        "1 − `random_exploited` / `optimal`",
        _SCORE,
        _NEVER_WINS,
        unit="unit-free",
    ),
    "game_length": Term(
        "moves per game",
        "The mean number of moves by players, forced ones included, when all play optimally "
        "(`solve`) or by the policy in question",
        (0, inf),
        decimals=2,
        unit="unit-free",
    ),
    "game_turns": Term(
        "turns per game",
        "The mean number of turns in the same play, where a turn is not always one move. A turn "
        "lasts until another player is to move, unless the game has `turn_of`",
        (0, inf),
        decimals=2,
        unit="unit-free",
    ),
    "capped_rate": Term(
        "share of games ended by the cap",
        "In a game with `max_moves`, the share of those same games that reach it",
        unit="unit-free",
    ),
}


def label(name: str, scale: Scale) -> str:
    """A figure's label. In points a score is measured from the lowest outcome, so it names that."""
    term = FIGURES[name]
    return scale.reword(term.label) + (scale.origin if term.limits == _SCORE else "")


def limits(name: str, scale: Scale) -> tuple[float, float]:
    """The range of a figure, or of a line on a learning curve, in the game's own units."""
    term = FIGURES.get(name, FIGURES["agent"])
    return scale.number(term.limits[0], term.unit), scale.number(term.limits[1], term.unit)


def unit_of(name: str) -> Unit:
    """What is not in the glossary is a line on a learning curve, and so a level."""
    return FIGURES[name].unit if name in FIGURES else "level"


def in_own_units(figures: Mapping[str, Figure | None], scale: Scale) -> dict[str, Figure | None]:
    """Figures that were worked out on outcomes from 0 to 1, as they are reported."""
    return {name: scale.figure(figure, unit_of(name)) for name, figure in figures.items()}
