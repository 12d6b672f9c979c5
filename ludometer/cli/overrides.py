"""The `key=value` settings typed after a Hydra command: reading them, and what they set."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

from hydra.core.config_loader import ConfigLoader
from hydra.core.default_element import ResultDefault
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import ConfigAttributeError, ConfigKeyError

from ludometer.conf import CONFIGS
from ludometer.storage.runs import flatten
from ludometer.support.errors import InputError, unknown

# Their values are paths or names, which may hold what Hydra's grammar does not allow unquoted.
_TEXT_KEYS = ("out", "policy", "opponents", "against", "start_from", "game.path", "agent.path")
_PLAIN_PLAYERS = re.compile(r"""(players|opponents|names)=\[([^][$'"]+)\]""")
# How a Windows path begins. Hydra would read its backslashes as escapes.
_WINDOWS_PATH = re.compile(r"(?:[A-Za-z]:|\\|\.\.?|~)\\")
# The other files in conf/ hold defaults. To choose one of these is to type what it holds.
_SHORTHANDS = ("preset/", "sweep/")


def quoted(argument: str) -> str:
    """The setting, with quotes where Hydra would refuse a name or read 2026_01 as a number."""
    if players := _PLAIN_PLAYERS.fullmatch(argument):
        return f"{players[1]}=[{_each_in_quotes(players[2])}]"
    key, _, value = argument.partition("=")
    if key not in _TEXT_KEYS or not value or value[0] in "'\"":
        return argument
    if key == "out" or value[0].isdigit() or not _parses(argument):
        return f"{key}={in_quotes(value)}"
    return f"{key}={_each_in_quotes(value)}" if _WINDOWS_PATH.match(value) else argument


def _each_in_quotes(names: str) -> str:
    return ",".join(in_quotes(name.strip()) for name in names.split(","))


def in_quotes(text: str) -> str:
    """The text as a value that Hydra reads back unchanged."""
    return QuotedString(text, Quote.single).with_quotes()


def _parses(argument: str) -> bool:
    try:
        OverridesParser.create().parse_overrides([argument])
    except HydraException:
        return False
    return True


def read_overrides(arguments: list[str], loader: ConfigLoader) -> list[Override]:
    """Parse the settings, and refuse those that Hydra has no error of its own for."""
    try:
        overrides = OverridesParser.create(loader).parse_overrides(arguments)
    except OverrideParseException as error:
        raise InputError(f"cannot read {error.override!r}. Write settings as key=value.") from error
    # Hydra copies its whole repository for each question, so ask about its groups alone.
    groups = loader.list_groups("")
    for override in (o for o in overrides if o.key_or_group.partition("/")[0] in groups):
        group = override.key_or_group
        if not _names_options(override) and (options := loader.get_group_options(group)):
            raise InputError(f"choose the {group} by name, from: {', '.join(options)}.")
    return overrides


def _names_options(override: Override) -> bool:
    if override.is_delete():
        return isinstance(override.value(), str | None)
    values = override.sweep_iterator() if override.is_discrete_sweep() else [override.value()]
    return all(isinstance(value, str | QuotedString | list | dict) for value in values)


def explain(
    error: Exception, config_name: str, overrides: Sequence[Override], loader: ConfigLoader
) -> InputError:
    """Our words for a config that cannot be composed. Hydra's advice, a `+`, would hide a typo."""
    if isinstance(error, MissingConfigException):
        if not (error.missing_cfg_file and error.options):
            return InputError(_first_line(error))
        group, _, name = error.missing_cfg_file.rpartition("/")
        return unknown(group, name, error.options)
    if isinstance(cause := error.__cause__, ConfigAttributeError | ConfigKeyError):
        key = str(cause.full_key)
        if ".args." in key:
            return InputError(f"a class's own arguments take a plus sign: +{key}=VALUE.")
        return _unknown_key(key, cause.parent_node)
    for override in overrides:
        group = override.key_or_group
        if loader.get_group_options(group) and not override.is_add():
            untouched = loader.load_configuration(config_name, [], RunMode.RUN)
            if group not in untouched.hydra.runtime.choices:
                return _unknown_key(group, untouched)
    return InputError(_first_line(error) or _first_line(cause))


def _unknown_key(key: str, section: DictConfig) -> InputError:
    prefix = "".join(key.rpartition(".")[:2])
    return unknown("key", key, (f"{prefix}{name!s}" for name in section if name != "hydra"))


def _first_line(error: BaseException | None) -> str:
    return str(error).partition("\n")[0]


def typed_keys(values: Mapping[str, Any]) -> set[str]:
    """The dotted keys of the running job's config that the user chose, in any way."""
    hydra, loader = HydraConfig.get(), GlobalHydra.instance().config_loader()
    typed: set[str] = set()
    for override in OverridesParser.create().parse_overrides(list(hydra.overrides.task)):
        typed |= flatten({override.key_or_group: override.value()}).keys()
    arguments = [*hydra.overrides.hydra, *hydra.overrides.task]
    files = loader.compute_defaults_list(hydra.job.config_name, arguments, RunMode.RUN)
    for file in files.defaults:
        typed.update(_chosen_in(file, loader, values))
    # game=ur chooses the game, and leaves its settings to their defaults.
    return {f"{key}.name" if key in hydra.runtime.choices else key for key in typed}


def _chosen_in(
    file: ResultDefault, loader: ConfigLoader, values: Mapping[str, Any]
) -> Iterator[str]:
    path = str(file.config_path)
    source = next((each for each in loader.get_sources() if each.is_config(path)), None)
    if source is None:
        # A file on hydra.searchpath is out of reach here, and may have set anything.
        yield from flatten(values)
    elif source.path != CONFIGS or path.startswith(_SHORTHANDS):
        held = cast(dict[str, Any], OmegaConf.to_container(source.load_config(path).config))
        for choice in held.pop("defaults", ()):
            if isinstance(choice, dict):  # such as `override /game: ur`
                yield from (group.split()[-1].lstrip("/") for group in choice)
        yield from flatten(held, f"{file.package}." if file.package else "")
