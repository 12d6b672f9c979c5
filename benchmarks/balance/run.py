"""How many planted flaws `analyse` names, and whether its estimates hold the exact figures.

    python benchmarks/balance/run.py [--tuning] [--effort 1] [GAME ...]

Each game is analysed twice, solved and with oracle=false. Finished analyses are reused.
"""

import argparse
from pathlib import Path

from games import REPORTED, TUNING, Case

import ludometer
from ludometer.figure import Figure
from ludometer.result import Result
from ludometer.support.terminal import say, show_table

RUNS = Path("outputs/balance")


def analysed(case: Case, effort: float, oracle: bool) -> Result:
    settings = [f"{key}={value}".replace(" ", "") for key, value in case.settings.items()]
    folder = RUNS / "-".join([case.game.__name__, *settings]) / f"oracle={oracle}-effort={effort}"
    return ludometer.analyse(case.game(**case.settings), effort=effort, oracle=oracle, out=folder)


def verdict(case: Case, result: Result) -> str:
    if not case.kind:
        if result["findings"]:
            return "ACCUSED"
        return "clear" if all(one["state"] == "clear" for one in result["checks"]) else "unknown"
    findings = [one for one in result["findings"] if one["kind"] == case.kind]
    if any(case.name in one["headline"] for one in findings):
        return "named"
    states = {one["kind"]: one["state"] for one in result["checks"]}
    return "unknown" if states.get(case.kind) == "unknown" else "MISSED"


def ban_costs(result: Result) -> dict[object, Figure]:
    return {one["action"]: one["ban_cost"] for one in result["options"]}


def deals(result: Result) -> dict[object, Figure]:
    return {(one["event"], one["outcome"]): one["result"] for one in result["deals"]}


def held(estimates: dict[object, Figure], truths: dict[object, Figure]) -> list[bool]:
    """For each estimate, whether its interval holds the solver's value."""
    pairs = [(figure, truths[key].value) for key, figure in estimates.items() if key in truths]
    return [figure.low - 1e-9 <= truth <= figure.high + 1e-9 for figure, truth in pairs]


def count(flags: list[bool]) -> str:
    return f"{sum(flags)} of {len(flags)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", help="run only these, by the names of their classes")
    parser.add_argument("--tuning", action="store_true", help="the games that may be tuned on")
    parser.add_argument("--effort", type=float, default=1)
    given = parser.parse_args()
    rows, all_bans, all_deals = [], [], []
    for case in TUNING if given.tuning else REPORTED:
        if given.games and case.game.__name__ not in given.games:
            continue
        solved, estimated = (analysed(case, given.effort, oracle) for oracle in (True, False))
        bans, dealt = (held(part(estimated), part(solved)) for part in (ban_costs, deals))
        verdicts = verdict(case, solved), verdict(case, estimated), str(estimated["settled"])
        rows.append([str(case), case.kind, *verdicts, count(bans), count(dealt)])
        all_bans += bans
        all_deals += dealt
    columns = ["game", "plant", "solved", "estimated", "settled", "bans held", "deals held"]
    show_table(f"Planted and sound games, at effort {given.effort:g}", columns, rows)
    say(f"Intervals held {count(all_bans)} ban costs, and {count(all_deals)} deals.")


if __name__ == "__main__":
    main()
