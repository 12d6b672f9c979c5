"""Play against a policy in the terminal: `ludometer play game=ur opponents=hit+safe+extra`."""

import secrets
import sys
from typing import Any, cast

from omegaconf import DictConfig, OmegaConf
from pydantic import Field

from ludometer.agents.config import Device
from ludometer.agents.loading import load_policy
from ludometer.envs.registry import identify, registration
from ludometer.errors import InputError
from ludometer.game import Game, player_of
from ludometer.oracle.solving import optional_oracle
from ludometer.scripts._hydra import launch
from ludometer.scripts._jobs import parse
from ludometer.scripts._shell import run
from ludometer.scripts._sitting import Sitting
from ludometer.seeding import generator
from ludometer.settings import Settings
from ludometer.terminal import say

_FRESH_SEEDS = 10**9


class PlaySettings(Settings):
    seed: int | None = Field(ge=0)
    opponents: str | None
    role: str | None
    hints: bool
    device: Device


def _job(config: DictConfig) -> None:
    values = cast(dict[str, Any], OmegaConf.to_container(config, resolve=True))
    if values.pop("out") is not None:
        raise InputError("`play` writes no files. Leave out out=.")
    game, settings = parse(values, PlaySettings)
    seed = secrets.randbelow(_FRESH_SEEDS) if settings.seed is None else settings.seed
    if settings.role is None:
        person = int(generator(seed, "play", "role").integers(len(game.roles)))
    else:
        person = player_of(game, settings.role)
    # Loaded before the game is solved, so that a mistyped name is refused at once.
    name = settings.opponents or _default_opponents(game, settings.hints)
    opponents = load_policy(game, name, device=settings.device)
    oracle = optional_oracle(game) if settings.hints else None

    against = f", against {name}" if len(game.roles) > 1 else ""
    say(f"{identify(game)}\nYour role is {game.roles[person]}{against}.\n")
    Sitting(game, person, opponents, oracle, seed).play()
    say(f"To play this game again, add seed={seed}.")


def _default_opponents(game: Game, may_solve: bool) -> str:
    if may_solve and optional_oracle(game):
        return "oracle"
    return next(iter(registration(game).examples), "random")


def main(arguments: list[str]) -> None:
    if {"-m", "--multirun"} & set(arguments):
        raise InputError("`play` plays one game at a time. Leave out -m.")
    launch("play", _job, arguments)


if __name__ == "__main__":
    sys.exit(run(main))
