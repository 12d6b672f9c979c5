"""`ludometer analyse my_game.py`: a game's file, in place of the settings that name it."""

import inspect
import re
from pathlib import Path

from ludometer.cli.overrides import in_quotes, quoted
from ludometer.envs.validation.contract import FAULTS, METHODS, missing_members
from ludometer.rules import Rules
from ludometer.support.errors import InputError
from ludometer.support.user_code import load_module

_FILE = re.compile(r"(.+?\.py)(:\w+)?(?:,|$)")


def spelt_out(arguments: list[str]) -> list[str]:
    """The arguments, with any files among them as `game=custom game.path=FILE.py:Class`."""
    files = [found for argument in arguments for found in _files_in(argument)]
    if not files:
        return arguments
    rest = [each for each in arguments if not _files_in(each) and each != "game=custom"]
    for other in rest:
        if other.lstrip("+").partition("=")[0] in ("game", "game.path"):
            raise InputError(f"{files[0][0]} and {other} each name a game. Give only one.")
    paths = (file + (name or f":{_only_game(file)}") for file, name in files)
    return ["game=custom", f"game.path={','.join(map(_as_value, paths))}", *rest]


def _files_in(argument: str) -> list[tuple[str, str]]:
    """Each with its `:Class`, if it has one. Several, with commas between, are a sweep."""
    if _FILE.sub("", argument):
        return []
    files: list[tuple[str, str]] = _FILE.findall(argument)
    is_setting = "=" in argument and not Path(files[0][0]).expanduser().is_file()
    return [] if is_setting else files


def _as_value(path: str) -> str:
    """Quoted only as the long form would be, since a sweep names its folders by this text."""
    return in_quotes(path) if "," in path else quoted(f"game.path={path}").partition("=")[2]


def _only_game(file: str) -> str:
    module = load_module(file, "the name of the game's file")
    own = {
        member: name
        for name, member in reversed(vars(module).items())
        if isinstance(member, type) and member.__module__ == module.__name__
    }
    # A draft that lacks a method is better told so than that it is no game.
    drafts = [kind for kind in own if issubclass(kind, Rules) or hasattr(kind, "step")]
    whole = [k for k in drafts if issubclass(k, Rules) or all(hasattr(k, m) for m in METHODS)]
    bases = {base for kind in drafts for base in kind.__mro__[1:]}
    games = sorted(own[k] for k in whole or drafts if not (k in bases and _is_mere_base(k)))
    if not games:
        raise InputError(
            f"{file} defines no game. Write a subclass of ludometer.rules.Rules there, or name a "
            f"class that it imports, as in {file}:MyGame."
        )
    if len(games) > 1:
        listed = ", ".join(f"{file}:{name}" for name in games)
        raise InputError(f"{file} has several games. Give one of: {listed}.")
    return games[0]


def _is_mere_base(kind: type) -> bool:
    """A base that could be played as it stands is a game, and its subclass a variant."""
    methods = inspect.getmembers(kind, inspect.isfunction)
    has_gaps = any("NotImplementedError" in method.__code__.co_names for _, method in methods)
    if has_gaps or kind.__name__.startswith("_"):
        return True
    try:
        made = kind()
    except FAULTS:
        return True
    return not hasattr(made, "players") if isinstance(made, Rules) else bool(missing_members(made))
