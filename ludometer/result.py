"""What a command or a public function found."""

from collections.abc import Iterator, Mapping
from typing import Any, Self

from ludometer.figure import Figure
from ludometer.scale import WINS, Scale

# A role's figures, under the glossary's names. None is undefined, and a note says why.
Figures = dict[str, Figure | None]

_FIGURE_KEYS = {"value", "low", "high", "method"}


class Result(dict[str, Any]):
    """A mapping laid out as result.json is, so `json.dumps` takes it.

    Public: `roles`, `notes` and `rows()`.
    """

    @classmethod
    def from_document(cls, document: Mapping[str, Any]) -> Self:
        """A result from its JSON, with its figures made `Figure`s again."""
        return cls({key: _revived(value) for key, value in document.items()})

    @property
    def roles(self) -> dict[str, Figures]:
        """Each role's figures. A tournament has none."""
        roles: dict[str, Figures] = self.get("roles", {})
        return roles

    @property
    def notes(self) -> list[str]:
        """What a reader of the figures must know."""
        notes: list[str] = self["notes"]
        return notes

    @property
    def scale(self) -> Scale:
        """The bounds of the game's outcomes, in whose units the figures are."""
        return Scale(*self.get("outcome_bounds", WINS))

    @property
    def game_figures(self) -> dict[str, Figure]:
        """The figures that belong to no one role, such as `game_length`."""
        return {name: value for name, value in self.items() if isinstance(value, Figure)}

    def knows(self, figure: Figure | None) -> bool:
        """Whether a figure may be shown as one number. If not, only its range is known.

        An `estimated` value is a forecast in an analysis that settled, and elsewhere only the best
        play or the one equilibrium that was found.
        """
        forecast = "evidence" in self and self.get("settled") is True
        return figure is None or figure.method != "estimated" or forecast

    def rows(self) -> list[dict[str, Any]]:
        """A flat row for each figure, ready for `pandas.DataFrame`. Undefined ones hold None."""
        undefined = dict.fromkeys(("value", "low", "high", "method"))
        return [
            {"game": self["game"]["name"], **owner, "figure": name, **(figure or undefined)}
            for owner, name, figure in self._figures()
        ]

    def _figures(self) -> Iterator[tuple[dict[str, Any], str, Figure | None]]:
        for role, figures in self.roles.items():
            yield from (({"role": role}, name, figure) for name, figure in figures.items())
        for name, figure in self.game_figures.items():
            yield {"role": None}, name, figure
        for player, rating in self.get("ratings", {}).items():
            yield {"player": player, "opponent": None}, "elo", rating
        for match in self.get("matches", ()):
            pair = {"player": match["player_a"], "opponent": match["player_b"]}
            yield pair, "win_rate", match["win_rate"]


def _revived(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_revived, value))
    if not isinstance(value, dict):
        return value
    if value.keys() == _FIGURE_KEYS:
        return Figure(**value)
    return {key: _revived(inner) for key, inner in value.items()}
