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
from ludometer.agents.policies.devices import as_array, upload
from ludometer.agents.policies.network import ActionSelection, view
from ludometer.agents.policies.precision import half_precision, lowered, run
from ludometer.agents.policies.threads import torch_threads
from ludometer.envs.engines.chance import is_worth_redrawing, tally
from ludometer.game import OVER
from ludometer.policy import Decisions, Policy, choose, codes_in, has_choice, on_forced
from ludometer.support.arrays import Bools, Codes, Floats, Ints, Observations
from ludometer.support.threads import row_thread_count, row_threads

_LEAST_DEVIATION = 1e-6

# Given decisions and their network inputs: the actions, and the log of each one's chance.
_Actor = Callable[[Decisions, Tensor], tuple[Ints, Observations]]


class _ActorBatch(NamedTuple):
    """The learner's own choices in one move of every game."""

    games: Ints
    players: Ints
    seen: Tensor
    # The columns of `LegalActions`.
    legal: tuple[Ints, Ints, Ints]
    log_chances: Observations


class _Lesson(NamedTuple):
    """What learning from a move needs on the device, besides the inputs that are there."""

    legal: LegalActions
    log_chances: Tensor
    advantages: Tensor
    targets: Tensor


# What the actor is to raise, given the log chances of a move's legal actions.
_Objective = Callable[[_Lesson, Tensor], Tensor]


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
            scores = as_array(run(self.network, seen)[: len(decisions)])
            return sample_softmax(scores, decisions.masks, self._seating.rng.random(len(scores)))

        def objective(lesson: _Lesson, logs: Tensor) -> Tensor:
            ratio = (logs[lesson.legal.taken] - lesson.log_chances).exp()
            gain = clipped_gain(ratio, lesson.advantages, settings.clip_range).sum()
            return gain - entropy_weight * (logs.exp() * logs).sum()

        return self._iterate(sample, objective, progress)

    def imitate(self, teacher: Policy, progress: float) -> dict[str, float]:
        def ask(decisions: Decisions, _: Tensor) -> tuple[Ints, Observations]:
            return choose(teacher, decisions, self._seating.rng), np.zeros(0, np.float32)

        def objective(lesson: _Lesson, logs: Tensor) -> Tensor:
            return logs[lesson.legal.taken].sum()

        return self._iterate(ask, objective, progress)

    def _iterate(self, actor: _Actor, objective: _Objective, progress: float) -> dict[str, float]:
        settings, device = self.settings, self.arena.device
        learning = nn.ModuleList(self._learning)

        def play(length: int) -> _Part:
            with half_precision(settings.bfloat16, device), torch.no_grad():
                moves = [self._move(actor) for _ in range(length)]
                last_values = self._values_at(self._codes())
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
        targets = [move.values + gain for move, gain in zip(moves, gains, strict=True)]
        lessons = self._lessons(moves, [gain / deviation for gain in own], targets)

        def objective_of(index: int) -> Tensor:
            scores = run(actor, moves[index].choices.seen)
            return objective(lessons[index], lessons[index].legal.log_chances(scores))

        def loss_on(indices: Ints) -> Tensor:
            # A game's neighbouring positions tell the critic much the same, so it takes one.
            scores = run(critic, moves[indices[0]].overviews)[: settings.envs]
            error = self._scaler.loss(scores, lessons[indices[0]].targets)
            return (error - torch.stack(list(map(objective_of, indices))).mean()) / settings.envs

        at_once = max(settings.batch_size // settings.envs, 1)
        for _ in range(settings.epochs):
            minibatches = np.split(self._shuffled(len(moves)), range(at_once, len(moves), at_once))
            diagnostics = self._update(loss_on, minibatches, lr)
        return diagnostics | {"advantage_size": deviation, "choices": len(every)}

    def _lessons(
        self, moves: list[_Move], advantages: list[Floats], targets: list[Floats]
    ) -> list[_Lesson]:
        """For all these moves, in one upload."""
        arrays: list[np.ndarray] = []
        for move, advantage, target in zip(moves, advantages, targets, strict=True):
            arrays += [*move.choices.legal, move.choices.log_chances]
            arrays += [advantage.astype(np.float32), target.astype(np.float32)]
        tensors = upload(self.arena.device, *arrays)
        each = len(tensors) // len(moves)
        grouped = (tensors[first : first + each] for first in range(0, len(tensors), each))
        return [_Lesson(LegalActions(*group[:3]), *group[3:]) for group in grouped]

    def _move(self, actor: _Actor) -> _Move:
        seating, batch, codes = self._seating, self._seating.batch, self._codes()
        live, movers = np.flatnonzero(batch.movers != OVER), batch.movers
        choosing, actions = has_choice(batch.masks), batch.masks.argmax(axis=1)
        own = (movers == seating.seats) | self._shared[seating.rows, movers.clip(min=0)]
        shown = movers != OVER if on_forced(seating.opponents) else choosing
        theirs, games = np.flatnonzero(shown & ~own), np.flatnonzero(choosing & own)
        asked = batch.decisions(games)
        rows = view(seating.engine, codes_in(seating.engine, asked), asked.players)
        overviews, seen = map(lowered, upload(self.arena.device, self._overview(codes), rows))
        # A GPU works on these while the opponents choose.
        values = self._values(overviews, len(codes))
        seen = seen.T.contiguous().T  # as a game's own actor reads them fastest
        actions[theirs] = choose(seating.opponents, batch.decisions(theirs), seating.rng)
        actions[games], log_chances = actor(asked, seen)
        legal = list_legal(asked.masks, actions[games])
        choices = _ActorBatch(games, asked.players, seen, legal, log_chances)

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
        return _Move(
            overviews, as_array(values).astype(np.float64), choices, ended, results, expected
        )

    def _codes(self) -> Codes:
        return codes_in(self._seating.engine, self._seating.batch.decisions(self._seating.rows))

    def _overview(self, codes: Codes) -> Observations:
        return self._seating.engine.by_rows(self._architecture.overview, codes)

    def _values(self, overviews: Tensor, count: int) -> Tensor:
        return self._scaler.value(run(self.module[1], overviews)[:count])

    def _values_at(self, codes: Codes) -> Floats:
        overviews = lowered(self._tensor(self._overview(codes)))
        return as_array(self._values(overviews, len(codes))).astype(np.float64)

    def _expect(self, after: Codes) -> Floats:
        engine = self._seating.engine
        drawn = tally(engine, after, self.settings.draws, self._seating.rng)
        values = self._values_at(drawn.codes)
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
    playing = row_thread_count() - (threads > 1 and len(lengths) > 1)
    with torch_threads(1 if len(lengths) > 1 else threads), row_threads(playing):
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
