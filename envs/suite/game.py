"""`game=suite`: one of the suite's games, at the size and with the budget that the suite fixes."""

from functools import cache
from typing import Any

from ludometer.conf import read_config
from ludometer.envs.custom import CustomGame
from ludometer.envs.registry import Identity
from ludometer.support.errors import unknown
from ludometer.support.settings import Settings


class _SuiteSettings(Settings):
    id: str


@cache
def suite() -> dict[str, Any]:
    """conf/suite.yaml: its `version`, its `games` and the `training` that they share."""
    return read_config("suite")


class SuiteGame(CustomGame):
    """Games of one `id` are equal, so that a sweep solves each only once."""

    def __init__(self, **values: Any) -> None:
        self._id, games = _SuiteSettings(**values).id, suite()["games"]
        if self._id not in games:
            raise unknown("game of the suite", self._id, games)
        entry = games[self._id]
        super().__init__(path=f"{__package__}.games.{entry['rules']}", args=entry.get("args", {}))
        self._identity = Identity("suite", {"id": self._id}, suite()["version"])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SuiteGame) and other._id == self._id

    def __hash__(self) -> int:
        return hash(self._id)

    def __reduce__(self) -> tuple[Any, ...]:
        return _made_again, (self._id,)


def _made_again(name: str) -> SuiteGame:
    return SuiteGame(id=name)


def budget(identity: Identity) -> dict[str, Any]:
    """The settings by which every learner trains on this game."""
    return {"steps": suite()["games"][identity.settings["id"]]["steps"], **suite()["training"]}
