"""The training runs of an estimate, as plain data that any process can turn into networks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ludometer.agents.policies.files import load_policies, write_policies
from ludometer.agents.policies.network import NetworkPolicy
from ludometer.agents.policies.players import as_policy
from ludometer.agents.policies.threads import torch_threads
from ludometer.agents.training.checkpoints import Checkpoint
from ludometer.agents.training.plan import Stage
from ludometer.agents.training.settings import TrainSettings
from ludometer.agents.training.stage import StageRun
from ludometer.engine import Engine
from ludometer.envs.prepared import PreparedGame
from ludometer.estimate.journal import Journal
from ludometer.estimate.recipe import Recipe
from ludometer.game import Game
from ludometer.policy import Policy, random_policy
from ludometer.storage.runs import POLICY_FILES
from ludometer.support.arrays import Snapshot
from ludometer.support.pool import Advance, Pool
from ludometer.support.seeding import generator
from ludometer.support.terminal import notify
from ludometer.support.text import counted

# The file of a network, or the name of a built-in player.
Player = Path | str
RANDOM = "random"
RUNS = ("A", "B")


@dataclass(frozen=True)
class Run:
    """One stage of training. It starts from the weights in the folder `parent`, if it has one.

    In self-play, a random player takes `random_share` of the other seats.
    """

    folder: Path
    settings: TrainSettings
    stage: Stage
    parent: Path | None = None
    frozen: Mapping[int, Player] = field(default_factory=dict)
    random_share: float = 0

    @property
    def player(self) -> Path:
        """Its network, once it is trained."""
        return self.folder / POLICY_FILES[None]

    def train(self, prepared: PreparedGame, out: Path, advance: Advance) -> None:
        """Finish the stage, for the analysis in `out`."""
        if self.player.exists():
            advance(self.stage.steps)
            return
        frozen = dict(zip(self.frozen, seated(prepared, [*self.frozen.values()]), strict=True))
        guest = random_policy if self.random_share else None
        start = weights_in(self.parent) if self.parent else None
        run = StageRun(
            prepared.engine, self.settings, self.stage, frozen, guest, start, self.random_share
        )
        run.finish(Checkpoint.load(self.folder), self.folder, advance, out=out)
        write_policies(self.player, prepared, dict.fromkeys(prepared.game.roles, run.policy))


def self_play_run(
    game: Game, recipe: Recipe, folder: Path, steps: float, seed: int, parent: Path | None
) -> Run:
    """`seed` is the estimate's. The run's own also depends on its folder's name and its length."""
    own_seed = int(generator(seed, folder.name, int(steps)).integers(2**62))
    return Run(folder, *recipe.self_play(game, steps, own_seed, carries_on=bool(parent)), parent)


def independent_runs(
    game: Game,
    recipes: Mapping[str, Recipe],
    steps: int,
    effort: float,
    seed: int,
    journal: Journal,
) -> dict[str, Run]:
    """One for each of `RUNS`. Each carries on from that of a lower effort, if it is there."""
    runs, earlier = {}, journal.earlier
    for name in RUNS:
        parent, share = None, 1.0
        if earlier and (earlier.networks / name / POLICY_FILES[None]).exists():
            parent, share = earlier.networks / name, 1 - earlier.effort / effort
        folder = journal.networks / name
        runs[name] = self_play_run(game, recipes[name], folder, share * steps, seed, parent)
    return runs


def announce(plan: str, cpu_seconds: float, pool: Pool) -> None:
    cores = min(pool.size, len(RUNS))
    minutes = max(round(cpu_seconds / cores / 60), 1)
    notify(
        f"Plan: {plan}.",
        f"That should take about {counted(minutes, 'minute')} on {counted(cores, 'core')}.",
    )


def train_all(
    title: str, runs: Iterable[Run], prepared: PreparedGame, journal: Journal, pool: Pool
) -> None:
    steps = {partial(run.train, prepared, journal.folder): run.stage.steps for run in runs}
    pool.run_all(title, [*steps], sum(steps.values()))


def weights_in(folder: Path) -> Snapshot:
    """Those that a run ended with, its critic's among them."""
    (weights,) = Checkpoint.load(folder).finished.values()
    return weights


def seated(prepared: PreparedGame, players: Sequence[Player]) -> list[Policy]:
    """Equal players share one policy, which then answers for all their seats at once."""
    policies = {player: _load(prepared, player) for player in dict.fromkeys(players)}
    return [policies[player] for player in players]


def _load(prepared: PreparedGame, player: Player) -> Policy:
    if isinstance(player, Path):
        return load_policies(player, prepared, "cpu", None)
    return as_policy(prepared, player)


def train_on(
    settings: Recipe, weights: Snapshot, steps: int, engine: Engine, share: float, seed: int
) -> NetworkPolicy:
    """More self-play from these weights, for a share of a run's `steps`. Nothing is saved."""
    training, stage = settings.self_play(engine.game, share * steps, seed, carries_on=True)
    with torch_threads(1):
        run = StageRun(engine, training, stage, {}, start=weights)
        while run.done < stage.iterations:
            run.iterate()
    return run.policy.frozen()
