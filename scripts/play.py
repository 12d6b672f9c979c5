"""Play against a policy in the terminal: `ludometer play game=ur opponents=hit+safe+extra`."""

import secrets
import sys
from typing import Any, cast

from omegaconf import DictConfig, OmegaConf
from pydantic import Field

from ludometer.agents.policies.players import as_policy
from ludometer.agents.training.settings import Device
from ludometer.api.job import parse
from ludometer.cli.hydra_app import launch
from ludometer.cli.shell import run
from ludometer.envs.prepared import PreparedGame
from ludometer.game import player_of
from ludometer.play.session import Session
from ludometer.support.errors import InputError
from ludometer.support.seeding import generator
from ludometer.support.settings import Settings
from ludometer.support.terminal import say

# Unless the oracle is asked for, a person waits only seconds for a proof.
_PROOF_EFFORT = 0.1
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
    prepared, settings = parse(values, PlaySettings)
    game = prepared.game
    seed = secrets.randbelow(_FRESH_SEEDS) if settings.seed is None else settings.seed
    if settings.role is None:
        person = int(generator(seed, "play", "role").integers(len(game.roles)))
    else:
        person = player_of(game, settings.role)
    if not (settings.opponents or "").startswith("oracle"):
        prepared.allow_proof(_PROOF_EFFORT)
    # Loaded before the game is solved, so that a mistyped name is refused at once.
    name = settings.opponents or _default_opponents(prepared, settings.hints)
    opponents = as_policy(prepared, name, device=settings.device)
    oracle = prepared.oracle if settings.hints else None

    against = f", against {name}" if len(game.roles) > 1 else ""
    say(str(prepared.identity), f"Your role is {game.roles[person]}{against}.\n")
    Session(prepared.engine, person, opponents, oracle, seed).play()
    say(f"To play this game again, add seed={seed}.")


def _default_opponents(prepared: PreparedGame, may_solve: bool) -> str:
    if may_solve and prepared.oracle:
        return "oracle"
    return next(iter(prepared.registration.examples), "random")


def main(arguments: list[str]) -> None:
    if {"-m", "--multirun"} & set(arguments):
        raise InputError("`play` plays one game at a time. Leave out -m.")
    launch("play", _job, arguments)


if __name__ == "__main__":
    sys.exit(run(main))
