"""Run folders with chosen figures, laid out as the commands leave them."""

import json

from ludometer.figure import Figure, exact
from ludometer.measure.curves import write_curve
from ludometer.storage.documents import to_json, write_result


def sampled(value, reach=0.01):
    return Figure(value, value - reach, value + reach, "sampled")


def _config(game, rules, **settings):
    return {"game": {"name": game, **(rules or {}), "rules_version": 1}, **settings}


def _finish(folder, command, config, roles, length):
    body = {"config": config, "roles": roles, "game_length": length, "notes": []}
    write_result(folder, {"format": 1, "command": command, **body})
    return folder


def _oracle(floor, ceiling):
    figures = {"random": floor, "optimal": ceiling, "skill": 1 - floor / ceiling, "elo_span": 100}
    return {name: exact(value) for name, value in figures.items()}


def solved(folder, game="blackjack", rules=None, floors=(0.2,), ceiling=0.4):
    roles = {f"role{index}": _oracle(floor, ceiling) for index, floor in enumerate(floors)}
    return _finish(folder, "solve", _config(game, rules, seed=0, floor=True), roles, exact(3))


def trained(
    folder, rate, seed=0, game="blackjack", rules=None, oracle=True, agent=None, **settings
):
    """A run whose curve rises evenly from 0.2 to `rate`. The optimum is 0.4."""
    measure = exact if oracle else sampled
    agent = {"name": "ppo", "lr": 0.01} | (agent or {})
    settings = {"steps": 1000, "opponents": None, "device": "auto"} | settings
    figures = {"agent": rate, "agent_random": 0.2, "agent_skill": 1 - 0.2 / rate}
    figures = {name: measure(value) for name, value in figures.items()}
    if oracle:
        figures |= _oracle(0.2, 0.4) | {"vs_optimal": exact(rate), "regret": exact(0.4 - rate)}

    points = []
    for step in range(5):
        now = 0.2 + (rate - 0.2) * step / 4
        lines = {"agent": now, "random": 0.2}
        lines |= {"optimal": 0.4, "regret": 0.4 - now} if oracle else {}
        points.append({"role": "role0", "stage": "response", "step": 250 * step})
        for name, value in lines.items():
            line = measure(value)
            points[-1] |= {name: value, f"{name}_low": line.low, f"{name}_high": line.high}
    write_curve(folder / "curve.csv", points)
    config = _config(game, rules, agent=agent, seed=seed, **settings)
    return _finish(folder, "train", config, {"role0": figures}, sampled(5))


def interrupted(folder, error=None):
    """Turn a finished run into one that was stopped, or that failed."""
    result = json.loads((folder / "result.json").read_text())
    record = {key: result[key] for key in ("format", "command", "config")}
    (folder / "run.json").write_text(to_json(record | ({"error": error} if error else {})))
    (folder / "result.json").unlink()
