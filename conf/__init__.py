"""Every default, as Hydra's groups, and reading them without running a command."""

from importlib.resources import files
from typing import Any, cast

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.utils import setup_globals
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from ludometer.support.errors import unknown

CONFIGS = "ludometer.conf"


def read_config(name: str) -> dict[str, Any]:
    """`conf/NAME.yaml` as it is written."""
    text = files(CONFIGS).joinpath(f"{name}.yaml").read_text(encoding="utf-8")
    return cast(dict[str, Any], OmegaConf.to_container(OmegaConf.create(text)))


def default_config(command: str, choices: list[str]) -> DictConfig:
    """`conf/COMMAND.yaml` with such choices as `agent=dqn`. A caller's own Hydra is left alone."""
    setup_globals()
    loader = ConfigLoaderImpl(create_config_search_path(f"pkg://{CONFIGS}"))
    for group, _, name in (choice.partition("=") for choice in choices):
        if (options := loader.get_group_options(group)) and name not in options:
            raise unknown(group, name, options)
    config = loader.load_configuration(command, choices, RunMode.RUN)
    return OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
