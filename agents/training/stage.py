"""A stage in progress: a learner, its games and opponents, and the loop that trains and resumes."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import torch

from ludometer.agents.learners.arena import Arena
from ludometer.agents.learners.base import ImitationLearner
from ludometer.agents.learners.custom import Audit
from ludometer.agents.learners.protocol import Learner, checked_diagnostics
from ludometer.agents.learners.state import load_state, load_weights, save_state, save_weights
from ludometer.agents.learners.whole_games import NoChoiceError
from ludometer.agents.policies.devices import training_on
from ludometer.agents.policies.network import NetworkPolicy, set_weights, weights_of
from ludometer.agents.search.traits import traits_of
from ludometer.agents.training.checkpoints import Checkpoint, HeldSignals
from ludometer.agents.training.machine import game_threads, training_device
from ludometer.agents.training.plan import Stage
from ludometer.agents.training.settings import TrainSettings
from ludometer.agents.training.starts import random_starts
from ludometer.engine import Engine
from ludometer.envs.adapters.seating import Seating
from ludometer.policy import Policy, combine, random_policy, with_noise
from ludometer.support.arrays import Snapshot, nest, part
from ludometer.support.errors import InputError
from ludometer.support.seeding import generator
from ludometer.support.terminal import notify
from ludometer.support.threads import row_threads
from ludometer.support.user_code import blaming

# A game in which the learner never chooses teaches nothing, so it is dealt again.
_REDEALS = 8
_POOL_SHARE = 0.5
_TEACHER_SHARE = 0.5
_SAVED = "Saved. To carry on, repeat the command with out={out} (or, for a sweep, its own out=)."


class StageRun:
    """Its randomness comes from (seed, stage, iteration) alone.

    Players with no `frozen` policy use the learner's own. In self-play they may instead be past
    selves or the `teacher`, whom the imitation stage copies. In whole games, those take
    `guest_share` of the seats beside the learner's own. `start` is the parent's weights.
    """

    def __init__(
        self,
        engine: Engine,
        settings: TrainSettings,
        stage: Stage,
        frozen: Mapping[int, Policy],
        teacher: Policy | None = None,
        start: Snapshot | None = None,
        guest_share: float = _POOL_SHARE,
    ) -> None:
        self.stage, self.done = stage, 0
        self._game, self._settings, self._frozen = engine.game, settings, frozen
        selfplay = stage.kind == "selfplay"
        self._pool_size = settings.protocol.pool if selfplay else 0
        self._pool: list[NetworkPolicy] = []
        self._guest, self._guest_share = teacher if selfplay else None, guest_share
        self._noise = settings.protocol.noise if selfplay else 0

        self._device = training_device(engine, settings)
        self._threads = game_threads(self._device, settings)
        rng = self._seed_globals("start")
        self._arena = self._make_arena(engine, rng)
        agent = settings.agent if stage.role is None else settings.agent.against_fixed_play()
        self.learner: Learner = agent.make(self._arena)
        if teacher and stage.kind == "imitation":
            self.learner = ImitationLearner(self.learner, teacher)
        self._audit = Audit(self.learner, self._arena) if agent.is_audited else None
        load_weights(self.learner, start or {})
        self._seat_others(rng)
        self._arena.seating.reset(self._arena.seating.rows)

    @property
    def steps(self) -> int:
        """Those done so far."""
        return self.done * self.stage.steps_each

    @property
    def model_steps(self) -> int:
        """The states that the learner has made with `arena.model` in this stage."""
        return self._arena.model_steps

    @property
    def policy(self) -> NetworkPolicy:
        """The learner as a player. It changes as the learner does."""
        return NetworkPolicy(self._game, self.learner.network, self.learner.reading)

    def finish(
        self,
        checkpoint: Checkpoint,
        folder: Path,
        advance: Callable[[float], None],
        watch: Callable[[dict[str, float]], None] = lambda _: None,
        out: Path | None = None,
    ) -> None:
        """Train to the stage's end from wherever `checkpoint` had got to, saving it in `folder`.

        `advance` is given the steps as they are done. `watch` is called before the first iteration,
        and with the diagnostics after each. `out` is the command's folder, if that is another.
        """
        stage, saved_at = self.stage, time.monotonic()

        def save(stopping: bool) -> None:
            nonlocal saved_at
            checkpoint.current = self.snapshot()
            checkpoint.save(folder)
            saved_at = time.monotonic()
            if stopping:
                notify(_SAVED.format(out=out or folder))

        def show(diagnostics: dict[str, float]) -> None:
            try:
                watch(diagnostics)
            except InputError:
                # A file that cannot be written is no reason to lose the learner, which is whole.
                save(stopping=True)
                raise

        if stage.name in checkpoint.finished:
            load_weights(self.learner, checkpoint.finished[stage.name])
            advance(stage.steps)
            return
        if checkpoint.current:
            self.restore(checkpoint.current)
            advance(self.steps)
        else:
            show({})
        with HeldSignals() as signals, training_on(self._device):
            while self.done < stage.iterations:
                before = self.steps
                show(self.iterate())
                advance(self.steps - before)
                if signals.pending:
                    save(stopping=True)
                    signals.release()
                elif time.monotonic() - saved_at >= self._settings.checkpoint_seconds:
                    save(stopping=False)
            checkpoint.finished[stage.name], checkpoint.current = save_weights(self.learner), {}
            checkpoint.save(folder)

    def iterate(self) -> dict[str, float]:
        """Play and learn once. Returns the learner's diagnostics.

        A stage whose seats never have a choice has nothing to learn, and ends here.
        """
        self._seat_others(self._seed_globals(self.done))
        self._arena.plays = 0
        try:
            with row_threads(self._threads), blaming(type(self.learner), "`learn`"):
                returned = self.learner.learn(self.done / self.stage.iterations)
        except NoChoiceError:
            self.done = self.stage.iterations
            return {}
        diagnostics = checked_diagnostics(self.learner, returned)
        self.done += 1
        if self._audit:
            self._audit.require_one_play()
            if self.done in (1, self.stage.iterations):
                self._audit.require_weights_suffice()
        if self._pool_size and self.done in self.stage.milestones(self._pool_size + 1):
            self._pool.append(self.policy.frozen())
        return diagnostics

    def snapshot(self) -> Snapshot:
        state = save_state(self.learner, self._device)
        snapshot = nest("arena", self._arena.snapshot()) | nest("learner", state)
        for index, past in enumerate(self._pool):
            snapshot |= nest(f"pool/{index}", weights_of(past.network))
        return snapshot | {"counts": np.array([self.done, len(self._pool)])}

    def restore(self, snapshot: Snapshot) -> None:
        self._arena.restore(part("arena", snapshot))
        load_state(self.learner, part("learner", snapshot), self._device)
        self.done, pooled = snapshot["counts"].tolist()
        self._pool = [self.policy.frozen() for _ in range(pooled)]
        for index, past in enumerate(self._pool):
            set_weights(past.network, part(f"pool/{index}", snapshot))

    def _make_arena(self, engine: Engine, rng: np.random.Generator) -> Arena:
        settings, stage, agent = self._settings, self.stage, self._settings.agent
        rare = agent.has_rare_starts and traits_of(engine).is_barren
        share = settings.protocol.random_starts
        dealer = random_starts(engine, share, stage.asked_steps, rng, rare=rare)
        seating = Seating(
            engine, agent.envs, stage.players, random_policy, dealer=dealer, redeals=_REDEALS
        )
        seating.seed(rng)
        # In whole games, the learner's chance of taking each seat beside its own.
        share = 1 - self._guest_share * bool(self._pool_size or self._guest)
        shares = np.array([share * (p not in self._frozen) for p in range(len(self._game.roles))])
        selfplay = stage.kind == "selfplay"
        return Arena(seating, shares, stage.steps_each, self._device, stage.lr_scale, selfplay)

    def _seat_others(self, rng: np.random.Generator) -> None:
        # One of the pool at a time keeps the opponents' batches large.
        present = self.policy
        past: Policy = self._pool[rng.integers(len(self._pool))] if self._pool else present
        if self._guest and (not self._pool or rng.random() < _TEACHER_SHARE):
            past = self._guest
        # In whole games the learner has already taken its own share of the seats.
        share = 1 if self._settings.agent.plays_whole_games else _POOL_SHARE
        selves = (past if rng.random() < share else present for _ in self._game.roles)
        others = combine([self._frozen.get(p, own) for p, own in enumerate(selves)])
        self._arena.seating.opponents = with_noise(others, self._noise)

    def _seed_globals(self, moment: str | int) -> np.random.Generator:
        """Learners draw from the global generators. Seeding them afresh leaves no state to save."""
        rng = generator(self._settings.seed, self.stage.name, moment)
        torch.manual_seed(int(rng.integers(2**62)))
        np.random.seed(rng.integers(2**32))  # noqa: NPY002
        return rng
