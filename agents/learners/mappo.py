"""MAPPO (after Yu and others): PPO with a central critic, which sees all that any player knows.

A critic of one player's own view can judge a choice only when that player next chooses, by when
luck and the others' moves have swamped it. This one values every player, and judges a choice at the
game's very next move. Only the actor is kept, and it sees its own observation alone.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from math import sqrt
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ludometer.agents.learners.arena import Arena
from ludometer.agents.learners.base import OPTIMIZERS, Pupil, anneal, clipped_gain
from ludometer.agents.learners.masking import LegalActions, list_legal, sample_softmax
from ludometer.agents.learners.settings import MAPPOSettings
from ludometer.agents.policies.architecture import architecture_for
from ludometer.agents.policies.network import ActionSelection, inputs
from ludometer.agents.policies.precision import half_precision, lowered, run
from ludometer.agents.policies.threads import torch_threads
from ludometer.envs.engines.chance import is_worth_redrawing, tally
from ludometer.game import OVER
from ludometer.policy import Decisions, Policy, choose, codes_in, has_choice
from ludometer.support.arrays import Bools, Codes, Floats, Ints, Observations

_LEAST_DEVIATION = 1e-6

# Given decisions and their network inputs: the actions, and the log of each one's chance.
_Actor = Callable[[Decisions, Tensor], tuple[Ints, Observations]]


class _ActorBatch(NamedTuple):
    """The learner's own choices in one move of every game."""

    games: Ints
    players: Ints
    seen: Tensor
    legal: LegalActions
    log_chances: Tensor


# What the actor is to raise, from its choices, the legal actions' log chances and the advantages.
_Objective = Callable[[_ActorBatch, Tensor, Tensor], Tensor]


class _Move(NamedTuple):
    """One move in every game. Values are games × players, and results are for those that ended."""

    overviews: Tensor
    values: Floats
    choices: _ActorBatch
    ended: Bools
    results: Floats
    # The value after the move, as a mean over draws of chance, if any were made.
    expected: Floats | None


# Some of an iteration's moves, with their advantages.
_Part = tuple[list[_Move], list[Floats]]


class MAPPO(Pupil):
    """A step is any player's move, since the critic learns from each."""

    module: nn.ModuleList

    def __init__(self, arena: Arena, settings: MAPPOSettings) -> None:
        self.settings, self._seating = settings, arena.seating
        self.reading: ActionSelection = "greedy" if settings.greedy else "softmax"
        self._architecture = architecture_for(arena.seating.engine)
        self._scaler = arena.scale_rewards()
        self.network = self._architecture.actor(settings.hidden)
        module = nn.ModuleList([self.network, self._architecture.critic(settings.hidden)])
        # Twins of those two take the updates, so that play can go on meanwhile.
        twins = deepcopy(module.to(arena.device))
        self._learning, optimizer = list(twins), OPTIMIZERS[settings.optimizer](twins.parameters())
        super().__init__(arena, module, optimizer, settings.lr)
        # The seats that it has in each game, besides the one that the seating gives it.
        shares = arena.shares * settings.whole_games
        self._shared = torch.rand(settings.envs, len(shares)).numpy() < shares

    def learn(self, progress: float) -> dict[str, float]:
        settings = self.settings
        entropy_weight = anneal(settings.entropy, settings.entropy_final, progress)

        def sample(decisions: Decisions, seen: Tensor) -> tuple[Ints, Observations]:
            scores = run(self.network, seen)[: len(decisions)].cpu().numpy()
            return sample_softmax(scores, decisions.masks, self._seating.rng.random(len(scores)))

        def objective(choices: _ActorBatch, logs: Tensor, advantages: Tensor) -> Tensor:
            ratio = (logs[choices.legal.taken] - choices.log_chances).exp()
            gain = clipped_gain(ratio, advantages, settings.clip_range).sum()
            return gain - entropy_weight * (logs.exp() * logs).sum()

        return self._iterate(sample, objective, progress)

    def imitate(self, teacher: Policy, progress: float) -> dict[str, float]:
        def ask(decisions: Decisions, _: Tensor) -> tuple[Ints, Observations]:
            return choose(teacher, decisions, self._seating.rng), np.zeros(0, np.float32)

        def objective(choices: _ActorBatch, logs: Tensor, _: Tensor) -> Tensor:
            return logs[choices.legal.taken].sum()

        return self._iterate(ask, objective, progress)

    def _iterate(self, actor: _Actor, objective: _Objective, progress: float) -> dict[str, float]:
        settings, device = self.settings, self.arena.device
        learning = nn.ModuleList(self._learning)

        def play(length: int) -> _Part:
            with half_precision(settings.bfloat16, device), torch.no_grad():
                moves = [self._move(actor) for _ in range(length)]
                _, last_values = self._appraise(self._codes())
            return moves, _advantages(moves, last_values, settings.gae_lambda)

        def fit(played: _Part) -> dict[str, float]:
            with half_precision(settings.bfloat16, device):
                return self._fit(*played, objective, self.lr_at(progress))

        def hand_over() -> None:
            self.module.load_state_dict(learning.state_dict())

        learning.load_state_dict(self.module.state_dict())  # which a stage may have replaced
        # An opponent may be drawing from the global generator on the other thread.
        self._shuffler = torch.Generator().manual_seed(int(torch.randint(2**62, ())))
        parts = np.array_split(range(settings.n_steps), min(settings.parts, settings.n_steps))
        learnt = _overlapped(list(map(len, parts)), play, fit, hand_over)
        return learnt[-1] | {"choices": sum(part["choices"] for part in learnt)}

    def _fit(
        self, moves: list[_Move], gains: list[Floats], objective: _Objective, lr: float
    ) -> dict[str, float]:
        """A minibatch is one or more whole moves, so no row is copied to make it."""
        settings, (actor, critic) = self.settings, self._learning
        own = [g[m.choices.games, m.choices.players] for m, g in zip(moves, gains, strict=True)]
        every = np.concatenate(own)
        deviation = max(sqrt(np.square(every).sum() / max(len(every), 1)), _LEAST_DEVIATION)

        def objective_of(index: int) -> Tensor:
            choices = moves[index].choices
            logs = choices.legal.log_chances(run(actor, choices.seen))
            return objective(choices, logs, self._tensor(own[index] / deviation).float())

        def loss_on(minibatch: Tensor) -> Tensor:
            indices = minibatch.tolist()
            # A game's neighbouring positions tell the critic much the same, so it takes one.
            move, gain = moves[indices[0]], gains[indices[0]]
            scores = run(critic, move.overviews)[: settings.envs]
            error = self._scaler.loss(scores, self._tensor(move.values + gain).float())
            return (error - torch.stack(list(map(objective_of, indices))).mean()) / settings.envs

        at_once = max(settings.batch_size // settings.envs, 1)
        for _ in range(settings.epochs):
            diagnostics = self._descend(loss_on, len(moves), at_once, lr)
        return diagnostics | {"advantage_size": deviation, "choices": len(every)}

    def _move(self, actor: _Actor) -> _Move:
        seating, batch, codes = self._seating, self._seating.batch, self._codes()
        overviews, values = self._appraise(codes)
        live, movers = np.flatnonzero(batch.movers != OVER), batch.movers
        choosing, actions = has_choice(batch.masks), batch.masks.argmax(axis=1)
        own = (movers == seating.seats) | self._shared[seating.rows, movers.clip(min=0)]
        theirs, games = np.flatnonzero(choosing & ~own), np.flatnonzero(choosing & own)
        actions[theirs] = choose(seating.opponents, batch.decisions(theirs), seating.rng)

        asked = batch.decisions(games)
        seen = self._by_column(inputs(seating.game, asked.observations, asked.players))
        actions[games], log_chances = actor(asked, seen)
        legal = LegalActions(*map(self._tensor, list_legal(asked.masks, actions[games])))
        choices = _ActorBatch(games, asked.players, seen, legal, self._tensor(log_chances))

        expected = None
        if self.settings.draws > 1 and is_worth_redrawing(seating.engine):
            codes[live] = seating.engine.step(codes[live], actions[live])
            expected = self._expect(codes)
        batch.step(live, actions[live])
        ended = batch.movers == OVER
        results = seating.pay(batch, np.flatnonzero(ended))
        if expected is not None:  # the draws know nothing of a cap on moves
            expected[batch.capped] = results[batch.capped[ended]]
        batch.reset(np.flatnonzero(ended))
        return _Move(overviews, values, choices, ended, results, expected)

    def _codes(self) -> Codes:
        return codes_in(self._seating.engine, self._seating.batch.decisions(self._seating.rows))

    def _by_column(self, rows: Observations) -> Tensor:
        """The same rows, laid out as a game's own actor reads them fastest."""
        return lowered(self._tensor(rows)).T.contiguous().T

    def _appraise(self, codes: Codes) -> tuple[Tensor, Floats]:
        overviews = lowered(self._tensor(self._architecture.overview(codes)))
        values = self._scaler.value(run(self.module[1], overviews)[: len(codes)])
        return overviews, values.cpu().numpy().astype(np.float64)

    def _expect(self, after: Codes) -> Floats:
        engine = self._seating.engine
        drawn = tally(engine, after, self.settings.draws, self._seating.rng)
        _, values = self._appraise(drawn.codes)
        over = engine.movers(drawn.codes) == OVER
        values[over] = self._scaler.magnify(engine.outcomes(drawn.codes[over]))
        return drawn.average(values)


def _advantages(moves: list[_Move], last_values: Floats, gae_lambda: float) -> list[Floats]:
    """What each move gained for each player: generalised advantages, along the game's moves."""
    gains, following = [np.zeros_like(last_values)], last_values
    for move in reversed(moves):
        reached = following.copy()
        reached[move.ended] = move.results
        gain = (reached if move.expected is None else move.expected) - move.values
        gains.append(gain + gae_lambda * gains[-1] * ~move.ended[:, None])
        following = move.values
    return gains[:0:-1]


def _overlapped(
    lengths: Sequence[int],
    play: Callable[[int], _Part],
    learn: Callable[[_Part], dict[str, float]],
    hand_over: Callable[[], None],
) -> list[dict[str, float]]:
    """Play a part of each length, and learn from it on another core while the next is played.

    `play` and `learn` must have weights of their own. `hand_over` follows each `learn`, when
    neither is running. The result is then the same on one thread as on two.
    """
    threads, learnt = torch.get_num_threads(), []
    with torch_threads(1 if len(lengths) > 1 else threads):
        with ThreadPoolExecutor(1) as other_core:
            played = play(lengths[0])
            for length in lengths[1:]:
                if threads > 1:
                    learning, played = other_core.submit(learn, played), play(length)
                    learnt.append(learning.result())
                else:
                    learnt.append(learn(played))
                    played = play(length)
                hand_over()
        learnt.append(learn(played))
        hand_over()
    return learnt
