"""One game between people and policies. The terminal and the browser both play it through this."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Final, NamedTuple

import numpy as np

from ludometer.batch import Batch
from ludometer.engine import Engine
from ludometer.envs.engines.loop import draw_chance
from ludometer.envs.registry import registration
from ludometer.game import CHANCE, OVER, State
from ludometer.measure.luck import Move
from ludometer.play.views.base import Plate, Step, View
from ludometer.policy import Decisions, Policy, choose, random_policy
from ludometer.rules.text import seat_names
from ludometer.scale import scale_of
from ludometer.support.arrays import Floats
from ludometer.support.errors import InputError
from ludometer.support.seeding import generator
from ludometer.support.text import listed

_THE_GAME: Final = np.arange(1)
_VERDICTS: Final = {1.0: "You win.", 0.5: "It is a draw.", 0.0: "You lose."}


class Seat(NamedTuple):
    """A person, who has no `policy` and may have no name, or a policy under its POLICY."""

    name: str = ""
    policy: Policy | None = None


class Session:
    """`seats` has one for each player, and `views` one for each person.

    An error in the rules or in a policy ends the game, and is kept as `fault`.
    """

    def __init__(self, engine: Engine, seats: Sequence[Seat], seed: int) -> None:
        self.game = game = engine.game
        self.seats, self.seed = seats, seed
        self.plates = [
            Plate(seat.name if seat.name and not seat.policy else role, seat.name or "you", role)
            for seat, role in zip(seats, seat_names(game.roles), strict=True)
        ]
        view = resolve_name(registration(game).view)
        self.views: dict[int, View] = {
            player: view(game, player, self.plates)
            for player, seat in enumerate(seats)
            if not seat.policy
        }
        self.steps: list[Step] = []
        self.state: State = game.start()
        self.fault: InputError | None = None
        self._rng = generator(seed, "play", "opponents")
        # A batch does not report chance moves. Every engine draws them as the rules do, though, so
        # they are dealt again from a twin of its generator.
        self._dice = generator(seed, "play", "chance")
        with self.stopping_at_faults():
            self._batch = self._deal(engine)
            for own in self.views.values():
                own.begin(self.state)
            self._follow_chance()

    @property
    def mover(self) -> int:
        return OVER if self.fault else int(self._batch.movers[0])

    @property
    def actions(self) -> list[int]:
        return np.flatnonzero(self._batch.masks[0]).tolist()

    @property
    def decision(self) -> Decisions:
        return self._batch.decisions(_THE_GAME)

    @property
    def asked(self) -> int | None:
        """The person who must move. People who hide things from each other make even forced moves,
        or a move made at once would show that there was no other."""
        if self.mover not in self.views:
            return None
        keeps_secrets = len(self.views) > 1 and not self.game.perfect_information
        return self.mover if keeps_secrets or len(self.actions) > 1 else None

    @property
    def outcomes(self) -> Floats:
        """In the game's own units."""
        outcomes: Floats = self._batch.outcomes(_THE_GAME)[0]
        return outcomes

    @property
    def shares(self) -> Floats:
        """The outcomes, from 0 to 1."""
        shares: Floats = self._batch.scaled_outcomes(_THE_GAME)[0]
        return shares

    def act(self, action: int) -> None:
        """Make one of `actions`."""
        with self.stopping_at_faults():
            mover = self.mover
            self._batch.step(_THE_GAME, [action])
            self._show(mover, action)
            self._follow_chance()

    def advance(self) -> None:
        """Play the policies' moves and forced ones, until a person is asked or the game is over."""
        with self.stopping_at_faults():
            while self.mover != OVER and self.asked is None:
                policy = self.seats[self.mover].policy or random_policy
                self.act(int(choose(policy, self.decision, self._rng)[0]))

    @contextmanager
    def stopping_at_faults(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.fault = self.fault or error

    def replayed(self, engine: Engine) -> tuple[dict[int, Move], Decisions]:
        """The players' moves by their place in `steps`, and the present decision, on an engine.

        An oracle may arrive in the middle of a game, and reads only its own engine's states.
        """
        batch, moves = self._deal(engine), {}
        for number, step in enumerate(self.steps):
            if step.mover != CHANCE:
                moves[number] = Move(batch.decisions(_THE_GAME), step.move)
                batch.step(_THE_GAME, [step.move])
        return moves, batch.decisions(_THE_GAME)

    def verdict(self, people: Sequence[int]) -> str:
        """How the game ended, for those who share a screen."""
        scale, outcomes = scale_of(self.game), self.outcomes.tolist()
        labels = [plate.label for plate in self.plates]
        if self._batch.capped[0]:
            ending = f"All score {scale.low:.12g}" if scale.in_points else "Nobody wins"
            return f"{ending}: the game stops after {self._batch.lengths[0]:,} moves."
        scores = [f"{who} scores {n:z.12g}" for who, n in zip(labels, outcomes, strict=True)]
        if len(people) == 1:
            if not scale.in_points and outcomes[people[0]] in _VERDICTS:
                return _VERDICTS[outcomes[people[0]]]
            del scores[people[0]]
            scores.insert(0, f"You score {outcomes[people[0]]:z.12g}")
        elif not scale.in_points and {*outcomes} <= {*_VERDICTS}:
            winners = [who for who, n in zip(labels, outcomes, strict=True) if n == 1]
            if not winners:
                return "It is a draw." if any(outcomes) else "Nobody wins."
            return f"{listed(winners)} win{'s' * (len(winners) == 1)}."
        return "; ".join(scores) + "."

    def _deal(self, engine: Engine) -> Batch:
        return Batch(engine, 1, generator(self.seed, "play", "chance"))

    def _follow_chance(self) -> None:
        while self.game.mover(self.state) == CHANCE:
            self._show(CHANCE, draw_chance(self.game, self.state, self._dice))
        assert self.state == self._batch.state(0), "the engine and the rules dealt different games"

    def _show(self, mover: int, move: int) -> None:
        self.steps.append(step := Step(self.state, mover, move, self.game.step(self.state, move)))
        self.state = step.after
        for view in self.views.values():
            view.watch(step, len(self.steps))
