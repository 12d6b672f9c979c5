"""Where a policy loses its points, in words and for the terminal."""

from collections.abc import Iterator

from ludometer.figure import Figure
from ludometer.glossary import FIGURES
from ludometer.measure.regret.records import Breakdown, Part, Slip
from ludometer.scale import Scale
from ludometer.support.terminal import say, show_table

ENDLESS = "play that never ends"


def show_regret(figure: Figure) -> str:
    return FIGURES["regret"].show(figure)


def sortings(breakdown: Breakdown, scale: Scale) -> Iterator[tuple[str, list[Part]]]:
    """Each way of splitting the regret that has any parts, under its title."""
    for title, parts in (
        ("By phase", breakdown.by_phase),
        (scale.reword("By the win rate still within reach"), breakdown.by_standing),
        ("By the best move", breakdown.by_best_move),
    ):
        if parts:
            yield title, parts


def source(breakdown: Breakdown) -> str:
    """Where the figures come from."""
    return f"from {breakdown.games:,} further games" if breakdown.games else "exact"


def price(slip: Slip) -> str:
    """What a slip costs, and how often it is made."""
    cost = f"That costs {slip.cost:.4f}"
    if slip.per_game is None:
        return f"{cost}."
    return f"{cost} each time, and happens {slip.per_game:.3g} times a game."


def show_breakdown(role: str, breakdown: Breakdown, scale: Scale) -> None:
    """Print the parts of a role's regret, and the position that adds most to it."""
    rows = []
    for title, parts in sortings(breakdown, scale):
        rows.append([title, "", ""])
        rows += [[f"  {p.name}", show_regret(p.regret), f"{p.mistakes:.3f}"] for p in parts]
    if breakdown.endless:
        rows.append([ENDLESS.capitalize(), show_regret(breakdown.endless), ""])
    rows.append(["In all", show_regret(breakdown.total), ""])
    title = f"Where {role} loses against optimal play ({source(breakdown)})"
    show_table(title, ["", "regret", "mistakes a game"], rows)
    if slip := next(iter(breakdown.costliest), breakdown.blunder):
        say(f"The costliest position for {role}:", *slip.position.rstrip().split("\n"))
        say(f'The policy plays "{slip.wrong}" where "{slip.right}" is best. {price(slip)}\n')
