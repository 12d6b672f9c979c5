"""The table that closes `solve`, `evaluate` and `train`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ludometer.envs.registry import Identity
from ludometer.figure import Figure
from ludometer.results import to_json
from ludometer.terminal import say, show_table

# Each trained figure stands beside the exact one that it estimates.
_ROWS = {
    "agent": "agent's win rate",
    "vs_optimal": "agent's against optimal play",
    "optimal": "optimal win rate",
    "regret": "regret",
    "best_response_gain": "best-response gain",
    "agent_random": "random, same opponents",
    "random": "random, optimal opponents",
    "agent_skill": "skill score, agent's",
    "skill": "skill score, exact",
    "elo_span": "Elo span",
    "agent_random_exploited": "random, exploited by agents",
    "random_exploited": "random, exploited optimally",
    "agent_skill_exploited": "exploited score, agent's",
    "skill_exploited": "exploited score, exact",
}
# With no opponents these repeat another row, or mean nothing.
_NOT_FOR_SOLO_GAMES = ("vs_optimal", "agent_random", "best_response_gain")


def show_result(document: Mapping[str, Any], folder: Path) -> None:
    """Print a result, fresh or read back from its file."""
    result = json.loads(to_json(document))
    roles = result["roles"]
    first = next(iter(roles.values()))
    solo = len(roles) == 1 and first.get("agent_random") == first.get("random")
    hidden = _NOT_FOR_SOLO_GAMES if solo else ()
    rows = []
    for name, label in _ROWS.items():
        if name in first and name not in hidden:
            figures = [own[name] and Figure(**own[name]) for own in roles.values()]
            methods = dict.fromkeys(figure.method for figure in figures if figure)
            rows.append([label, *(_cell(name, figure) for figure in figures), ", ".join(methods)])
    show_table(str(Identity(**result["game"])), ["", *roles, "method"], rows)

    say(f"Moves per game: {Figure(**result['game_length']):.2f}")
    if "capped_rate" in result:
        say(f"Games ended by the cap: {Figure(**result['capped_rate']):.2%}")
    if residual := result.get("solver", {}).get("residual"):
        say(f"Solver's final residual: {residual:.1e}")
    for note in result["notes"]:
        if not any(f" {name} is" in note for name in hidden):
            say(f"Note: {note}")
    say(f"Results are in {folder}")


def _cell(name: str, figure: Figure | None) -> str:
    if figure is None:
        return "undefined"
    if name == "elo_span":
        return f"{figure:.1f}"
    return f"{figure:.6f}" if figure.method == "exact" else f"{figure:.4f}"
