"""Sweeps over learners or games that have different keys: each job takes the keys that are its own.

So `agent=ppo,custom agent.path=mine.py:Mine` is two jobs, where Hydra would refuse PPO's.
"""

import sys
from collections.abc import Sequence
from typing import cast

from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.types import Override
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig

_SECTIONS = ("agent", "game")
_MODULE = "hydra_plugins.ludometer_sweeper"


class MixedSweeper(BasicSweeper):
    """Jobs that differ only in a key that they do not take are one job."""

    def __init__(self, max_batch_size: int | None, params: dict[str, str] | None = None) -> None:
        # Hydra loads its own sweeper's module anew, after which that class's `__init__` fails.
        self.max_batch_size, self.params, self.batch_index = max_batch_size, params or {}, 0

    def get_job_batch(self) -> Sequence[Sequence[str]]:
        loader = cast(HydraContext, self.hydra_context).config_loader
        jobs = super().get_job_batch()
        for section in _SECTIONS:
            jobs = _with_own_keys(jobs, section, loader)
        return list(map(list, dict.fromkeys(map(tuple, jobs))))


def _with_own_keys(
    jobs: Sequence[Sequence[str]], section: str, loader: ConfigLoader
) -> Sequence[Sequence[str]]:
    """A key that no job has stays in all of them, to be refused."""
    choices = [_choice(job, section) for job in jobs]
    own = {choice: _keys(loader, section, choice) for choice in set(choices)}
    known = set().union(*own.values())
    return [
        [setting for setting in job if _key(setting, section) not in known - own[choice]]
        for job, choice in zip(jobs, choices, strict=True)
    ]


def _choice(job: Sequence[str], section: str) -> str | None:
    return next((s.partition("=")[2] for s in job if s.startswith(f"{section}=")), None)


def _keys(loader: ConfigLoader, section: str, choice: str | None) -> set[str]:
    path = f"{section}/{choice}"
    source = next((each for each in loader.get_sources() if each.is_config(path)), None)
    return set(map(str, source.load_config(path).config)) if source else set()


def _key(setting: str, section: str) -> str | None:
    """`args`, of `+agent.args.lr=0.1`."""
    first, _, rest = setting.lstrip("+~").partition("=")[0].partition(".")
    return rest.partition(".")[0] if first == section and rest else None


def without_sections_keys(overrides: Sequence[Override]) -> list[str]:
    """The settings that can be composed before any job has chosen its learner and its game."""
    lines = [str(override.input_line) for override in overrides]
    return [line for line in lines if not any(_key(line, section) for section in _SECTIONS)]


def for_mixed_sweep(overrides: Sequence[Override], hydra: DictConfig) -> list[str]:
    """The settings, with ours for Hydra's plain sweeper if several learners or games are swept."""
    lines = [str(override.input_line) for override in overrides]
    if hydra.runtime.choices["hydra/sweeper"] != "basic":
        return lines
    listed = dict.fromkeys(hydra.sweeper.params or (), True)
    listed |= {override.key_or_group: override.is_sweep_override() for override in overrides}
    if not (swept := [section for section in _SECTIONS if listed.get(section)]):
        return lines

    def left_to_the_jobs(override: Override, line: str) -> str:
        """Hydra tries a single value on the default learner or game, and a sweep of one on none."""
        key, has_value, value = line.partition("=")
        is_single = has_value and not (override.is_sweep_override() or override.is_delete())
        return f"{key}=choice({value})" if is_single and any(_key(key, s) for s in swept) else line

    # Hydra takes sweepers from `hydra_plugins` alone.
    MixedSweeper.__module__ = _MODULE
    sys.modules[_MODULE] = sys.modules[__name__]
    Plugins.instance().register(MixedSweeper)
    chosen = f"hydra.sweeper._target_={_MODULE}.{MixedSweeper.__name__}"
    return [*map(left_to_the_jobs, overrides, lines), chosen]
