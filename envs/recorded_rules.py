"""Playing a trained policy under the version of the rules that its file records."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from numpy.typing import ArrayLike

from ludometer.envs.prepared import AnyGame, PreparedGame, prepare
from ludometer.envs.registry import identify, make_game, registration
from ludometer.policy import Decisions, Policy, codes_in, decisions_at
from ludometer.storage.array_files import read_arrays
from ludometer.support.settings import Settings
from ludometer.support.terminal import notify


def prepare_for(game: AnyGame, *players: object) -> PreparedGame:
    """Prepare a game. The first trained player's file decides whichever version was left open.

    That is a `rules_version`, or an OpenSpiel game's `returns` and `layout_version`.
    """
    if isinstance(game, PreparedGame):
        return game
    game = make_game(game) if isinstance(game, str) else game
    entry = registration(game)
    if (entry.earlier_gym_ids or entry.unrecorded) and (file := next(_files(players), None)):
        own, changes = _settings_of(game), _differences(game, file)
        if changes := {key: value for key, value in changes.items() if own.get(key) is None}:
            shown = " and ".join(f"{key}={value}" for key, value in changes.items())
            notify(f"Playing with the game's {shown}, which {file} records.")
            game = make_game(identify(game).name, **own | changes)
    return prepare(game)


def in_recorded_layout(prepared: PreparedGame, file: Path) -> PreparedGame | None:
    """The same game with other observations, if a policy's file reads those and it has them."""
    game = prepared.game
    if layout := _differences(game, file).get("layout_version"):
        settings = _settings_of(game) | {"layout_version": layout}
        return prepare(make_game(prepared.identity.name, **settings))
    return None


@dataclass(frozen=True, eq=False)
class SeenIn:
    """A policy that sees each decision as another layout of its game shows it."""

    prepared: PreparedGame
    policy: Policy

    def __call__(self, decisions: Decisions) -> ArrayLike:
        engine = self.prepared.engine
        return self.policy(decisions_at(engine, codes_in(engine, decisions)))


def _settings_of(game: Any) -> dict[str, Any]:
    """Those that were chosen."""
    settings: Settings = game if isinstance(game, Settings) else game._settings
    return settings.model_dump(exclude_unset=True)


def _differences(game: Any, file: Path) -> dict[str, Any]:
    """The settings that would make a game the version that a policy's file records."""
    entry = registration(game)
    if not (entry.earlier_gym_ids or entry.unrecorded):
        return {}
    today, saved = identify(game), read_arrays(file, sys.maxsize)[0].get("game")
    # Loading the policy explains what is wrong with any other file.
    if not isinstance(saved, dict) or saved.get("name") != today.name:
        return {}
    if entry.earlier_gym_ids:
        version = saved.get("rules_version")
        return {"rules_version": version} if version in range(1, int(today.rules_version)) else {}
    return (
        game._differences(recorded) if isinstance(recorded := saved.get("settings"), dict) else {}
    )


def _files(players: tuple[object, ...]) -> Iterator[Path]:
    """By a lazy name, since a higher layer than this one knows the players."""
    for player in players:
        if isinstance(player, Mapping):
            yield from _files(tuple(player.values()))
        elif isinstance(player, str | PathLike):
            file = resolve_name("ludometer.agents.policies.players:trained_file")(fspath(player))
            if file:
                yield file
