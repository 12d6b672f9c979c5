"""The table that closes `solve`, `evaluate` and `train`."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import TypeAdapter

from ludometer.envs.registry import Identity
from ludometer.glossary import FIGURES, Term, label
from ludometer.measure.regret.records import Breakdown
from ludometer.report.regret import show_breakdown
from ludometer.result import Result
from ludometer.scale import Scale
from ludometer.support.terminal import say, show_table

UNSETTLED = {
    "train": (
        "NOT SETTLED: a best response still gains much on these agents, so their figures describe "
        "them and not the game. Raise steps=."
    ),
}


def show_result(result: Result, folder: Path) -> None:
    """Print a result's figures and notes."""
    if result.get("settled") is False:
        say(f"{UNSETTLED[result['command']]}\n")
    roles = result.roles
    first = next(iter(roles.values()))
    solo = len(roles) == 1 and first.get("agent_random") == first.get("random")
    hidden = [name for name, term in FIGURES.items() if solo and term.needs_opponents]
    rows = []
    for name, term in _in_order(result.scale):
        if any(name in own for own in roles.values()) and name not in hidden:
            rows.append([label(name, result.scale), *_cells(result, name, term)])
    show_table(str(Identity(**result["game"])), ["", *roles, "method"], rows)

    for name, figure in result.game_figures.items():
        say(f"{FIGURES[name].label.capitalize()}: {FIGURES[name].show(figure)}")
    if states := result.get("solver", {}).get("states"):
        say(f"States: {states:,}")
    if residual := result.get("solver", {}).get("residual"):
        say(f"Solver's final residual: {residual:.1e}")
    if parts := result.get("regret_parts"):
        say("")
        for role, breakdown in TypeAdapter(dict[str, Breakdown]).validate_python(parts).items():
            show_breakdown(role, breakdown, result.scale)
    notes = (note for note in result.notes if not any(f" {name} is" in note for name in hidden))
    show_notes(notes, folder)


def _cells(result: Result, name: str, term: Term) -> list[str]:
    """Each role's figure, and then their methods."""
    cells, methods = [], []
    for own in result.roles.values():
        known = result.knows(figure := own.get(name))
        cells.append(term.show(figure, known) if name in own else "not known")
        if figure:
            methods.append(figure.method if known else "range only")
    return [*cells, ", ".join(dict.fromkeys(methods))]


def _in_order(scale: Scale) -> list[tuple[str, Term]]:
    """In points the skill score moves with the lowest outcome, so the edge leads."""
    leading = ("agent_edge", "edge") if scale.in_points else ()
    return sorted(FIGURES.items(), key=lambda entry: entry[0] not in leading)


def show_notes(notes: Iterable[str], folder: Path) -> None:
    """The last lines of a command that writes a result."""
    for note in notes:
        say(f"Note: {note}")
    say(f"Results are in {folder}")
