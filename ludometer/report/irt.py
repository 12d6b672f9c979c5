"""An item response fit as JSON, as CSV rows and in the terminal."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from ludometer.records.irt.answers import Answers
from ludometer.records.irt.fit import Fit, Item
from ludometer.support.terminal import say, show_table

CSV_HEADER = ("person", "ability", "low", "high")

_PARAMETERS = {
    "1pl": ("slope", "difficulty"),
    "2pl": ("slope", "difficulty"),
    "3pl": ("slope", "difficulty", "lower"),
    "4pl": ("slope", "difficulty", "lower", "upper"),
}
_MOST_PEOPLE_SHOWN = 40


def fit_document(fit: Fit, answers: Answers) -> dict[str, Any]:
    """What `--json` says."""
    return {
        "read_as": answers.read_as,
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


def _people(answers: Answers) -> list[str]:
    """The nameless go by their row in the file. A count would slip at each row left out."""
    names = answers.people or [""] * len(answers.rows)
    return [name or f"row {row}" for name, row in zip(names, answers.rows, strict=True)]


def csv_rows(fit: Fit, answers: Answers) -> Iterator[list[object]]:
    """Each person's ability, under `CSV_HEADER`."""
    for name, ability in zip(_people(answers), fit.abilities, strict=True):
        numbers = (ability.value, ability.low, ability.high) if ability else (None,) * 3
        yield [name, *numbers]


def _with_error(item: Item, parameter: str) -> str:
    figure, error = getattr(item, parameter), item.standard_errors[parameter]
    return f"{figure.value:.3f} ({error:.3f})" if figure else "none"


def show_fit(fit: Fit, answers: Answers) -> None:
    """The items, the models compared, and a small group's abilities."""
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
