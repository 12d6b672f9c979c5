"""`train`: from settings to a run's folder, for the function and for the command."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from omegaconf import OmegaConf

from ludometer.agents.learners.settings import without_unused
from ludometer.agents.training.settings import TrainSettings
from ludometer.api.job import Job, parse, parse_settings
from ludometer.conf import default_config, read_config
from ludometer.envs.engines.chance import is_worth_redrawing
from ludometer.envs.prepared import AnyGame, PreparedGame, prepare
from ludometer.envs.registry import GAMES
from ludometer.game import may_need_mixing
from ludometer.measure.curves import Callback, Point
from ludometer.measure.runs import objective
from ludometer.result import Result
from ludometer.storage.documents import RESULT_FILE, read_result, to_json
from ludometer.storage.runs import TRAIN_AGAIN, flatten, inherited_config, keep_stored
from ludometer.support.errors import InputError
from ludometer.support.resources import one_blas_thread
from ludometer.support.terminal import notify


def run_training(job: Job[TrainSettings], callback: Callback | None = None) -> Result:
    """Train in the job's folder, unless that has been done. The result gains its `objective`."""
    folder, prepared, settings = job.folder, job.prepared, job.settings
    if (folder / RESULT_FILE).exists():
        notify("This run has already finished.")
        try:
            result = read_result(folder)
        except InputError as error:
            raise InputError(f"{error} Restore it, or delete it and {TRAIN_AGAIN}") from error
    else:
        from ludometer.agents.training.train import train  # imports torch

        notify(f"Training in {folder}", f"Watch with: tensorboard --logdir {folder}")
        result, points = train(prepared, settings, folder, job.config, callback)
        if settings.curve.plot:
            _plot(job, result, points)
        result = job.finish(result)
    return Result(result, objective=objective(folder, may_need_mixing(prepared.game)))


def _plot(job: Job[TrainSettings], result: Result, points: list[Point]) -> None:
    from ludometer.report.plots.curve import plot_curves

    folder, prepared, settings = job.folder, job.prepared, job.settings
    title = f"{settings.agent.label} on {prepared.identity}, seed {settings.seed}"
    rivals = len(prepared.game.roles) > 1
    against = Path(settings.curve_opponent(prepared)).name if rivals else None
    plot_curves(
        folder / "curve.png",
        points,
        title,
        against,
        prepared.registration.baselines,
        result.scale,
        result["kept_stage"] == "selfplay",
    )


@one_blas_thread()
def train(
    game: AnyGame,
    agent: str | type | None = None,
    *,
    args: Mapping[str, Any] | None = None,
    out: str | os.PathLike[str] | None = None,
    callback: Callback | None = None,
    **settings: Any,
) -> Result:
    """Train as the command does. The result's `out` is the run's folder, which is a POLICY.

    `agent` is "ppo", "dqn", "td", a `Learner` class or "FILE.py:Class". By default it is that of
    the run in `out` or `start_from`, or else PPO. `args` are that agent's own settings, or that
    class's arguments. Other settings have the command's names, and a section is a dict:
    `train("blackjack", steps=100_000, curve={"points": 5})`.

    `callback` is given each row of curve.csv as it is measured, and may raise to stop the run. The
    result's `objective` is a number for a tuner to minimise.
    """
    prepared = prepare(game)
    values, typed = _compose(prepared, agent or "ppo", args, settings)
    fresh = values.pop("out")
    folder = Path(fresh if out is None else out).expanduser()
    if stored := inherited_config(folder, "train", values):
        if agent is None and isinstance(own := stored.get("agent"), dict):
            values, typed = _compose(prepared, own.get("path") or own["name"], args, settings)
            del values["out"]
        values = keep_stored(stored, values, {*typed, "agent.name", "agent.path"})
    job = Job("train", prepared, _checked(prepared, values, typed), folder)
    with job.claim():
        return Result(run_training(job, callback), out=str(folder))


def training_settings(
    prepared: PreparedGame,
    agent: str | type = "ppo",
    args: Mapping[str, Any] | None = None,
    **settings: Any,
) -> TrainSettings:
    """What a new run of `train` would use, given the same arguments."""
    values, typed = _compose(prepared, agent, args, settings)
    del values["out"]
    return _checked(prepared, values, typed)


def parse_training(
    values: dict[str, Any], typed: set[str], is_stored: bool
) -> tuple[PreparedGame, TrainSettings]:
    """The command's game and settings. Bad settings are refused before the game is solved."""
    # Which of the agent's keys apply is known only once the defaults have been fitted.
    prepared, _ = parse(_in_use(values, set()), TrainSettings)
    if not is_stored:
        values = _fit_defaults(prepared, values, typed)
    return prepared, _checked(prepared, values, typed)


def _checked(prepared: PreparedGame, values: dict[str, Any], typed: set[str]) -> TrainSettings:
    """The settings, unless a typed key of the agent's would do nothing."""
    settings = parse_settings(_in_use(values, typed), TrainSettings)
    draws = values["agent"].get("draws", 1) if "agent.draws" in typed else 1
    if draws != 1 and not is_worth_redrawing(prepared.engine):
        raise InputError(
            f"agent.draws={draws} does nothing in {prepared.identity.name}. It needs chance after "
            "a move, in Ur or a game that is listed whole. Leave it out."
        )
    return settings


def _in_use(values: dict[str, Any], typed: set[str]) -> dict[str, Any]:
    """Less the defaults that the chosen agent has no use for, which it would refuse."""
    return values | {"agent": without_unused(values.get("agent"), typed)}


def _fit_defaults(
    prepared: PreparedGame, values: dict[str, Any], typed: set[str]
) -> dict[str, Any]:
    """The config, with the game's own defaults wherever nothing was typed."""
    layers = [read_config(f"tuned/{name}") for name in _tuned_once_loaded(prepared, values, typed)]
    if budget := prepared.registration.budget:
        layers.append(resolve_name(budget)(prepared.identity))
    for defaults in layers:
        values = keep_stored(values, defaults, flatten(defaults).keys() - typed)
    return values


def _tuned_once_loaded(
    prepared: PreparedGame, values: dict[str, Any], typed: set[str]
) -> list[str]:
    """The files of conf/tuned/ for hidden information, where they apply.

    Hydra chooses a built-in game's tuned settings by its name. What a user's game hides is known
    only once it is loaded.
    """
    applies = prepared.registration.external and may_need_mixing(prepared.game)
    if not applies or values["agent"]["name"] != "ppo" or "tuned.name" in typed:
        return []
    # An oracle lists games that are too large to be listed merely for stepping.
    unlisted = not prepared.engine.compiled and not prepared.oracle
    return ["hidden_ppo", *["hidden_unlisted_ppo"] * unlisted]


def _compose(
    prepared: PreparedGame,
    agent: str | type,
    args: Mapping[str, Any] | None,
    settings: Mapping[str, Any],
) -> tuple[dict[str, Any], set[str]]:
    """A new run's config, and the dotted keys that the caller chose."""
    custom = not isinstance(agent, str) or ":" in agent
    name = prepared.identity.name if prepared.identity.name in GAMES else "custom"
    config = default_config("train", [f"game={name}", f"agent={'custom' if custom else agent}"])
    typed = flatten(settings) | ({} if custom else flatten(args or {}, "agent."))
    for key, value in typed.items():
        if key.startswith("game."):
            raise InputError(f"{key} belongs to the game. Give it to `ludometer.make_game`.")
        OmegaConf.update(config, key, _as_setting(key, value), force_add=True)

    values: Any = OmegaConf.to_container(config, resolve=True)
    if custom:
        # Not through OmegaConf, which would read dots and `${` in what is the class's own.
        own = {key: _as_setting(key, value) for key, value in (args or {}).items()}
        values["agent"] |= {"path": agent, "args": values["agent"]["args"] | own}
        typed |= {f"agent.args.{key}": value for key, value in own.items()}
    return _fit_defaults(prepared, values, set(typed)), set(typed)


def _as_setting(key: str, value: object) -> Any:
    """A run records its settings, so that it can resume."""
    if isinstance(value, Mapping):
        if not all(isinstance(name, str) for name in value):
            raise InputError(f"{key}={value!r} is not valid: its keys should be text.")
        return {name: _as_setting(f"{key}.{name}", inner) for name, inner in value.items()}
    try:
        return json.loads(to_json(os.fspath(value) if isinstance(value, os.PathLike) else value))
    except (TypeError, ValueError):
        raise InputError(f"{key}={value!r} is not valid: give text, a number or a list.") from None
