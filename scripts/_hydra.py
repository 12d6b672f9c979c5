"""Running a command under Hydra, with one clear message for whatever Hydra refuses."""

import os
import re
import sys
from collections.abc import Callable
from itertools import pairwise
from typing import Any
from unittest.mock import patch

import hydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from ludometer.errors import InputError, unknown
from ludometer.runs import flatten
from ludometer.scripts._launchers import Refusal, explain_launch, guarded, require_slurm_if_chosen

_CONFIGS = "ludometer.conf"
_SWEEP_FLAGS = ("-m", "--multirun")
_FLAGS_WITH_A_VALUE = (
    *("-c", "--cfg", "-p", "--package", "-i", "--info", "--experimental-rerun"),
    *("-cd", "--config-dir", "-cn", "--config-name", "-cp", "--config-path"),
)
# Their values are paths or names, which may hold what Hydra's grammar does not allow unquoted.
_TEXT_KEYS = ("out", "policy", "opponents", "game.path")


def launch(command: str, task: Callable[[DictConfig], Any], arguments: list[str]) -> None:
    """Compose `conf/COMMAND.yaml` with the arguments, and run `task` once or as a sweep."""
    entry = hydra.main(f"pkg://{_CONFIGS}", command, version_base="1.3")(guarded(task))
    if set(arguments) & set(_SWEEP_FLAGS):
        require_slurm_if_chosen(arguments)
    argv = [f"ludometer {command}", *_settings_first(arguments)]
    try:
        # Hydra reads only sys.argv, and would print errors itself and exit with status 1.
        with patch.object(sys, "argv", argv), patch.dict(os.environ, HYDRA_FULL_ERROR="1"):
            entry()
    except (HydraException, OmegaConfBaseException) as error:
        raise _explain(error, command, arguments) from error
    except Refusal as refusal:
        raise refusal.error from None
    except RuntimeError as error:
        if explained := explain_launch(error):
            raise explained from error
        raise
    except ValueError as error:
        if str(error).startswith("Config group override"):
            raise InputError("choose a game or agent by name, as in game=blackjack.") from error
        raise


def _settings_first(arguments: list[str]) -> list[str]:
    """Hydra's parser refuses a flag that stands between two settings."""
    settings, flags = [], []
    for before, argument in pairwise(["", *arguments]):
        if argument.startswith("-") or before in _FLAGS_WITH_A_VALUE:
            flags.append(argument)
        else:
            settings.append(_quoted(argument))
    return settings + flags


def _quoted(argument: str) -> str:
    key, _, value = argument.partition("=")
    if key not in _TEXT_KEYS or not value or value[0] in "'\"":
        return argument
    # A folder named 2026_01 or 1e3 must not be read as a number.
    if key != "out" and not value[0].isdigit() and _parses(argument):
        return argument
    return f"{key}={QuotedString(value, Quote.single).with_quotes()}"


def _parses(argument: str) -> bool:
    try:
        OverridesParser.create().parse_overrides([argument])
    except HydraException:
        return False
    return True


def _explain(error: Exception, command: str, arguments: list[str]) -> InputError:
    message = str(error)
    if isinstance(error, MissingConfigException) and error.missing_cfg_file and error.options:
        group, _, name = error.missing_cfg_file.rpartition("/")
        return unknown(group, name, error.options)
    if isinstance(error, OverrideParseException):
        return InputError(f"cannot read {error.override!r}. Write settings as key=value.")
    if found := re.match(r"Could not override '(game\.args\..+?)'", message):
        return InputError(f"a game's own arguments take a plus sign: +{found[1]}=VALUE.")
    if found := re.match(r"Could not override '(.+?)'", message):
        # Hydra's own advice, to add a `+`, would only hide the typo.
        return unknown("key", found[1], _known_keys(command, arguments, found[1]))
    if message.startswith("Ambiguous value"):
        return InputError(f"{message.splitlines()[0]}. To sweep over several values, add -m.")
    return InputError(message.splitlines()[0])


def _known_keys(command: str, arguments: list[str], mistyped: str) -> list[str]:
    """The keys beside the mistyped one, for the chosen game and agent."""
    groups = [a for a in arguments if re.fullmatch(r"(game|agent)=\w+", a)]
    with hydra.initialize_config_module(_CONFIGS, version_base="1.3"):
        try:
            config = hydra.compose(command, groups)
        except HydraException:
            config = hydra.compose(command)
    keys = list(flatten(OmegaConf.to_container(config)))  # type: ignore[arg-type]
    section = mistyped.partition(".")[0] + "."
    beside = [key for key in keys if key.startswith(section)]
    return beside or list(dict.fromkeys(key.partition(".")[0] for key in keys))
