"""The Royal Game of Ur as a `Game`. A state is one integer: see `rules`."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from ludometer.envs.ur import drawing, observation
from ludometer.envs.ur import rules as ur
from ludometer.envs.ur.rules import MAX_PIECES, THROWS, Route, Rules, make_rules
from ludometer.game import CHANCE
from ludometer.support.settings import Settings


class Ur(Settings):
    """Irving Finkel's rules. Every roll is followed by one action, a pass if nothing can move."""

    pieces: int = Field(7, ge=1, le=MAX_PIECES)
    route: Route = "short"
    # Each die shows 0 or 1. With three, a total of 0 counts as 4.
    dice: int = Field(4, ge=3, le=4)
    safe_rosettes: bool = True
    rosette_rolls_again: bool = True
    hit_rolls_again: bool = False

    roles: ClassVar[tuple[str, ...]] = ("first", "second")
    perfect_information: ClassVar[bool] = True
    observation_bounds: ClassVar[tuple[float, float]] = (0.0, 1.0)
    rules_version: ClassVar[int] = 1
    layout_version: ClassVar[int] = 1

    @property
    def rules(self) -> Rules:
        """These settings in the form that kernels take."""
        return make_rules(
            self.pieces,
            self.route,
            self.dice,
            self.safe_rosettes,
            self.rosette_rolls_again,
            self.hit_rolls_again,
        )

    @property
    def num_actions(self) -> int:
        return self.rules.goal + 1

    def start(self) -> int:
        return ur.start(self.rules)

    def mover(self, state: int) -> int:
        return ur.mover(state)

    def chances(self, state: int) -> list[tuple[int, float]]:
        return [(roll, ways / THROWS) for roll, ways in enumerate(self.rules.ways) if ways]

    def actions(self, state: int) -> list[int]:
        legal = ur.actions(self.rules, state)
        return [action for action in range(legal.bit_length()) if legal >> action & 1]

    def step(self, state: int, move: int) -> int:
        if ur.mover(state) == CHANCE:
            return ur.after_roll(state, int(move))
        return ur.after_action(self.rules, state, int(move))

    def outcome(self, state: int) -> tuple[float, float]:
        return float(ur.has_won(state, 0)), float(ur.has_won(state, 1))

    def observe(self, state: int, player: int) -> list[float]:
        states, players = np.array([state], np.int64), np.array([player], np.int64)
        seen: list[float] = observation.observe(self.rules, states, players)[0].tolist()
        return seen

    def render(self, state: int, player: int) -> str:
        return drawing.board(self.rules, state, player, self.roles)

    def describe(self, state: int, move: int) -> str:
        return drawing.move_in_words(self.rules, state, int(move))


class UrBlitz(Ur):
    """RoyalUr.net's quick rules: no square is safe, and a hit gives another roll."""

    pieces: int = Field(5, ge=1, le=MAX_PIECES)
    route: Route = "long"
    safe_rosettes: bool = False
    hit_rolls_again: bool = True


class UrMasters(Ur):
    """James Masters's rules, as on RoyalUr.net: the long route, three dice and no safe square."""

    route: Route = "long"
    dice: int = Field(3, ge=3, le=4)
    safe_rosettes: bool = False
