"""Playing a trained policy under the version of the rules that its file records."""

import sys
from collections.abc import Iterator, Mapping
from os import PathLike, fspath
from pathlib import Path
from pkgutil import resolve_name

from ludometer.envs.prepared import AnyGame, PreparedGame, prepare
from ludometer.envs.registry import identify, make_game, registration
from ludometer.settings import Settings
from ludometer.storage.array_files import read_arrays
from ludometer.terminal import notify


def prepare_for(game: AnyGame, *players: object) -> PreparedGame:
    """Prepare a game. If no `rules_version` was chosen, the first trained player's decides."""
    if isinstance(game, PreparedGame):
        return game
    game = make_game(game) if isinstance(game, str) else game
    if (
        isinstance(game, Settings)
        and registration(game).earlier_gym_ids
        and "rules_version" not in game.model_fields_set
        and (file := next(_files(players), None))
    ):
        today, saved = identify(game), read_arrays(file, sys.maxsize)[0].get("game")
        # Loading the policy explains what is wrong with any other file.
        if isinstance(saved, dict) and saved.get("name") == today.name:
            version = saved.get("rules_version")
            if version in range(1, int(today.rules_version)):
                notify(f"Playing with the game's rules_version={version}, which {file} records.")
                game = make_game(today.name, **today.settings | {"rules_version": version})
    return prepare(game)


def _files(players: tuple[object, ...]) -> Iterator[Path]:
    """By a lazy name, since a higher layer than this one knows the players."""
    for player in players:
        if isinstance(player, Mapping):
            yield from _files(tuple(player.values()))
        elif isinstance(player, str | PathLike):
            file = resolve_name("ludometer.agents.players:trained_file")(fspath(player))
            if file:
                yield file
