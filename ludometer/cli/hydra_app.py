"""Running a command under Hydra, with one clear message for whatever Hydra refuses.

`hydra.main` reads only `sys.argv`, prints errors itself and drops the task's value. So this file
drives the application object behind it; pyproject.toml bounds Hydra's minor version.
"""

import inspect
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn, cast

from hydra import version
from hydra._internal.hydra import Hydra
from hydra._internal.utils import (
    create_automatic_config_search_path,
    get_args_parser,
)
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.types import Override
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from ludometer.cli.game_files import spelt_out
from ludometer.cli.launchers import (
    Task,
    explaining_failures,
    guarded,
    offer_local_launcher,
    require_usable_launcher,
)
from ludometer.cli.overrides import explain, in_quotes, quoted, read_overrides
from ludometer.cli.shell import usage_error
from ludometer.cli.sweeper import for_mixed_sweep, without_sections_keys
from ludometer.conf import CONFIGS
from ludometer.storage.files import set_aside, writing
from ludometer.support.errors import InputError


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise usage_error(self.prog, f"{message}. Settings are written as key=value")


def launch(command: str, task: Task, arguments: list[str]) -> Any:
    """Compose `conf/COMMAND.yaml` with the arguments, and run `task` once or as a sweep.

    What `task` returns goes to Hydra's sweeper. What a single run or the sweeper returns is
    returned.
    """
    parser = _Parser(f"ludometer {command}", parents=[get_args_parser()], add_help=False)
    flags = parser.parse_intermixed_args(arguments)
    flags.overrides = spelt_out(list(map(quoted, flags.overrides)))
    _require_flags_that_agree(flags)
    name = flags.config_name or command
    with _application(flags, task) as app:
        overrides = read_overrides(flags.overrides, app.config_loader)
        try:
            if _answered_without_running(app, name, parser, flags):
                return None
            return _run(app, name, task, flags, overrides)
        except (HydraException, OmegaConfBaseException) as error:
            raise explain(error, name, overrides, app.config_loader) from error


def _require_flags_that_agree(flags: Namespace) -> None:
    if flags.experimental_rerun:
        raise InputError("--experimental-rerun would load a pickle. Repeat the command instead.")
    if flags.resolve and not (flags.cfg or flags.help):
        raise InputError("--resolve goes with --cfg or --help.")
    actions = (flags.run, flags.multirun, flags.cfg, flags.info, flags.shell_completion)
    if sum(map(bool, actions)) > 1 and not flags.help:
        raise InputError("give only one of --run, -m, --cfg, --info and --shell-completion.")


@contextmanager
def _application(flags: Namespace, task: Task) -> Iterator[Hydra]:
    version.setbase("1.3")
    configs = flags.config_path or f"pkg://{CONFIGS}"
    search_path = create_automatic_config_search_path(inspect.getfile(task), None, configs)
    if flags.config_dir:
        if not (folder := Path(flags.config_dir).absolute()).is_dir():
            raise InputError(f"--config-dir {flags.config_dir} is not a folder.")
        search_path.prepend("command-line", f"file://{folder}", SearchPathQuery(provider="schema"))
    try:
        yield Hydra.create_main_hydra2("ludometer", search_path)
    finally:
        GlobalHydra.instance().clear()


def _answered_without_running(
    app: Hydra, name: str, parser: ArgumentParser, flags: Namespace
) -> bool:
    if flags.help:
        app.app_help(name, parser, flags)
    elif flags.hydra_help:
        app.hydra_help(name, parser, flags)
    elif flags.cfg:
        shown, package = flags.cfg, flags.package
        # Hydra would first drop the job's settings, which its own refer to.
        if shown == "hydra" and flags.resolve:
            shown, package = "all", package or "hydra"
        app.show_cfg(name, flags.overrides, shown, package, flags.resolve)
    elif flags.info:
        app.show_info(flags.info, name, flags.overrides)
    elif flags.shell_completion:
        app.shell_completion(name, flags.overrides)
    else:
        return False
    return True


def _run(app: Hydra, name: str, task: Task, flags: Namespace, typed: list[Override]) -> Any:
    config = app.compose_config(name, without_sections_keys(typed), RunMode.MULTIRUN)
    hydra = config.hydra
    sweeping = flags.multirun or hydra.mode == RunMode.MULTIRUN
    if not sweeping and any(override.is_sweep_override() for override in typed):
        raise InputError(
            "a setting has several values. To sweep over them, add -m; for a list, write key=[a,b]."
        )
    require_usable_launcher(hydra, sweeping)
    with explaining_failures():
        if not sweeping:
            return app.run(name, guarded(task), flags.overrides).return_value
        overrides = [
            *for_mixed_sweep(typed, hydra),
            *_homes_expanded(config),
            "hydra.mode=MULTIRUN",
        ]
        _keep_others_record(Path(hydra.sweep.dir).expanduser() / "multirun.yaml")
        offer_local_launcher()
        return app.multirun(name, guarded(task), overrides)


def _homes_expanded(config: DictConfig) -> Iterator[str]:
    """Hydra and its launchers would make a folder called `~`."""
    written = cast(dict[str, Any], OmegaConf.to_container(config))
    folders = {"out": written.get("out"), "hydra.sweep.dir": written["hydra"]["sweep"]["dir"]}
    for key, folder in folders.items():
        if isinstance(folder, str) and folder.startswith("~"):
            yield f"{key}={in_quotes(str(Path(folder).expanduser()))}"


def _keep_others_record(path: Path) -> None:
    """Hydra itself writes this file, over that of any other program's sweep."""
    with writing(path):
        if path.is_file() and b"name: ludometer" not in path.read_bytes():
            set_aside(path)
