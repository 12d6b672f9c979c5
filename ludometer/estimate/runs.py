"""The training runs of an estimate, and the players that they leave.

`Run` and `Player` are plain data, which any process can turn into networks.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ludometer.agents.policies.files import load_policies, write_policies
from ludometer.agents.policies.network import NetworkPolicy, afterstate_scores
from ludometer.agents.policies.players import as_policy
from ludometer.agents.search.networks import with_lookahead
from ludometer.agents.training.checkpoints import Checkpoint
from ludometer.agents.training.plan import Stage
from ludometer.agents.training.settings import TrainSettings
from ludometer.agents.training.stage import StageRun
from ludometer.envs.prepared import PreparedGame
from ludometer.policy import Decisions, Policy, random_policy, uniform
from ludometer.storage.runs import POLICY_FILES
from ludometer.support.arrays import Floats


class Ties(NamedTuple):
    """How close values must be to count as equal: until the best is within `edge` of 0 or 1."""

    edge: float
    undecided: float
    decided: float


@dataclass(frozen=True)
class Player:
    """The network in `file`, or else random play. TD may look ahead, or be uniform over ties."""

    file: Path | None = None
    looks_ahead: bool = False
    ties: Ties | None = None

    def load(self, prepared: PreparedGame) -> Policy:
        if self.file is None:
            return random_policy
        policy = load_policies(self.file, prepared, "cpu", None)
        if self.ties:
            assert isinstance(policy, NetworkPolicy)
            return partial(_over_ties, policy, self.ties)
        return with_lookahead(prepared.game, policy, 1) if self.looks_ahead else policy


RANDOM = Player()


def _over_ties(policy: NetworkPolicy, ties: Ties, decisions: Decisions) -> Floats:
    values = expit(afterstate_scores(policy.network, decisions))
    best = values.max(axis=1, keepdims=True)
    tolerance = np.where(np.minimum(best, 1 - best) < ties.edge, ties.decided, ties.undecided)
    return uniform(decisions.masks & (values >= best - tolerance))


@dataclass(frozen=True)
class Run:
    """One stage of training. It starts from the weights that `parent` ended with, if it has one.

    In self-play, a random player takes `random_share` of the other seats.
    """

    folder: Path
    settings: TrainSettings
    stage: Stage
    parent: "Run | None" = None
    frozen: Mapping[int, Player] = field(default_factory=dict)
    random_share: float = 0

    @property
    def player(self) -> Player:
        """Its network, once it is trained."""
        return Player(self.folder / POLICY_FILES[None])

    def train(self, prepared: PreparedGame, out: Path, advance: Callable[[float], None]) -> None:
        """Finish the stage, for the analysis in `out`."""
        stage, parent, file = self.stage, self.parent, self.folder / POLICY_FILES[None]
        if file.exists():
            advance(stage.steps)
            return
        start = Checkpoint.load(parent.folder).finished[parent.stage.name] if parent else None
        guest: Policy | None = random_policy if self.random_share else None
        if stage.kind == "imitation":
            guest = as_policy(prepared, prepared.registration.baselines[0])
        frozen = dict(zip(self.frozen, seated(prepared, [*self.frozen.values()]), strict=True))
        engine = prepared.engine
        run = StageRun(engine, self.settings, stage, frozen, guest, start, self.random_share)
        run.finish(Checkpoint.load(self.folder), self.folder, advance, out=out)
        write_policies(file, prepared, dict.fromkeys(prepared.game.roles, run.policy))


def seated(prepared: PreparedGame, players: Sequence[Player]) -> list[Policy]:
    """Equal players share one policy, which then answers for all their seats at once."""
    policies = {player: player.load(prepared) for player in dict.fromkeys(players)}
    return [policies[player] for player in players]
