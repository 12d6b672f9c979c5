"""Fit an item response model to a table of answers.

The file has a person a row and an item a column: 1 for right, 0 for wrong, empty for no answer.
A column named `count` makes a row stand for that many people.
"""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

from ludometer.scripts._flags import Parser, conclude, source, write_sheet
from ludometer.scripts._shell import run
from ludometer.terminal import say, show_table

if TYPE_CHECKING:
    from ludometer.analysis.irt.answers import Answers
    from ludometer.analysis.irt.fit import Fit, Item

_PARAMETERS = {
    "1pl": ("slope", "difficulty"),
    "2pl": ("slope", "difficulty"),
    "3pl": ("slope", "difficulty", "lower"),
    "4pl": ("slope", "difficulty", "lower", "upper"),
}
_MOST_PEOPLE_SHOWN = 40


def main(arguments: list[str]) -> None:
    parser = Parser("irt", __doc__)
    parser.add_table("the answers")
    parser.add_argument(
        "--model",
        type=str.lower,
        choices=_PARAMETERS,
        default="2pl",
        help="one slope; a slope per item (default); also lucky guesses; also careless slips",
    )
    parser.add_json()
    parser.add_output("--csv", ".csv", "each person's ability")
    parser.add_output("--plot", ".png", "the item curves")
    flags = parser.parse_args(arguments)

    from ludometer.analysis.irt.answers import read_answers
    from ludometer.analysis.irt.fit import fit_irt

    answers = read_answers(source(flags, flags.csv, flags.plot))
    fit = fit_irt(answers, flags.model)
    if flags.csv:
        write_sheet(flags.csv, ["person", "ability", "low", "high"], _ability_rows(fit, answers))
    if flags.plot:
        from ludometer.analysis.irt.plot import save_item_curves

        save_item_curves(fit, answers, flags.plot)
    body = {
        "model": fit.model,
        "people": fit.people,
        **asdict(fit.models[fit.model]),
        "converged": fit.converged,
        "identified": fit.identified,
        "items": fit.items,
        "set_aside": fit.set_aside,
        "models": fit.models,
        "names": answers.people,
        "rows": answers.rows,
        "abilities": fit.abilities,
    }
    show = None if flags.json else lambda: _show(fit, answers)
    conclude("irt", body, answers.notes + fit.notes, show)


def _people(answers: "Answers") -> list[str]:
    """The nameless go by their row in the file. A count would slip at each row left out."""
    names = answers.people or [""] * len(answers.rows)
    return [name or f"row {row}" for name, row in zip(names, answers.rows, strict=True)]


def _ability_rows(fit: "Fit", answers: "Answers") -> Iterator[list[object]]:
    for name, ability in zip(_people(answers), fit.abilities, strict=True):
        numbers = (ability.value, ability.low, ability.high) if ability else (None,) * 3
        yield [name, *numbers]


def _with_error(item: "Item", parameter: str) -> str:
    figure, error = getattr(item, parameter), item.standard_errors[parameter]
    return f"{figure.value:.3f} ({error:.3f})" if figure else "none"


def _show(fit: "Fit", answers: "Answers") -> None:
    parameters = _PARAMETERS[fit.model]
    warning = "" if fit.converged else ", NOT CONVERGED"
    show_table(
        f"{fit.model.upper()} for {fit.people:,} people{warning} (standard errors in brackets)",
        ["item", *parameters],
        ([name, *(_with_error(item, p) for p in parameters)] for name, item in fit.items.items()),
    )
    show_table(
        "Fit (lower AIC and BIC are better)",
        ["model", "parameters", "log-likelihood", "AIC", "BIC"],
        (
            [
                name.upper(),
                str(e.parameters),
                *(f"{x:.3f}" for x in (e.log_likelihood, e.aic, e.bic)),
            ]
            for name, e in fit.models.items()
        ),
    )
    if len(fit.abilities) > _MOST_PEOPLE_SHOWN:
        say("For each person's ability, add --csv FILE.csv or --json.")
        return
    show_table(
        "Abilities, in standard deviations",
        ["person", "ability [95% interval]"],
        (
            [name, f"{ability:+.2f}" if ability else "none"]
            for name, ability in zip(_people(answers), fit.abilities, strict=True)
        ),
    )


if __name__ == "__main__":
    sys.exit(run(main))
