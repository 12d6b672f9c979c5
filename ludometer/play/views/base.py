"""The view of any `Game`: its `render`, and as much of each move as is safe to tell."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ludometer.engine import Engine
from ludometer.envs.validation.contract import FAULTS, rules_error
from ludometer.game import CHANCE, Game, State, describe, render
from ludometer.support.arrays import Codes

# What a view's template draws. It holds nothing that the viewer may not see.
Scene = dict[str, Any]


class Step(NamedTuple):
    """A move by a player or by chance."""

    before: State
    mover: int
    move: int
    after: State


class Plate(NamedTuple):
    """`who` is a name or a POLICY. `label` may be the role, so a game that hides roles shuns it."""

    label: str
    who: str
    role: str = ""


class Line(NamedTuple):
    """An event in words. `seat` gives it a colour, and a `minor` one follows from the last."""

    text: str
    seat: int | None = None
    minor: bool = False


class Frame(NamedTuple):
    """The table after so many `steps`, and what was seen to happen since the frame before."""

    steps: int
    lines: list[Line]
    scene: Scene | None


class Clicks(NamedTuple):
    """The places on the table that make a move, in order, and others that stand for the first."""

    path: Sequence[str] = ()
    also: Sequence[str] = ()


class View:
    """A step that the player sees nothing of leaves no frame, so secret moves cannot be counted."""

    # In templates/tables/.
    template = "text"

    def __init__(self, game: Game, player: int, plates: Sequence[Plate]) -> None:
        self.game, self.player, self.plates = game, player, plates
        self.frames: list[Frame] = []

    def begin(self, start: State) -> None:
        self.frames.append(Frame(0, [], self.scene(start)))

    def watch(self, step: Step, steps: int) -> None:
        lines, last = self.tell(step), self.frames[-1].scene
        scene = self.scene(step.after) or last
        if lines or scene != last:
            self.frames.append(Frame(steps, lines, scene))

    def tell(self, step: Step) -> list[Line]:
        """A `Game` does not say which moves are secret, so others' are told by what they change."""
        lines = []
        if self.game.perfect_information or step.mover == self.player:
            words = self.words(step.before, step.move)
            if step.mover == CHANCE:
                return [Line(f"({words})", minor=True)]
            lines = [Line(f"{self.plates[step.mover].label}: {words}", step.mover)]
        if not self.game.perfect_information and hasattr(self.game, "render"):
            old, new = self.frames[-1].scene, self.scene(step.after)
            if old and new:
                known = old["text"].split("\n")
                lines += [Line(t, minor=True) for t in new["text"].split("\n") if t not in known]
        return lines

    def scene(self, state: State) -> Scene | None:
        """None leaves the table as it was."""
        if self.game.mover(state) == CHANCE:
            return None
        if self.game.perfect_information:
            return {
                "text": self.text(state),
                "plates": self.plates,
                "active": self.game.mover(state),
            }
        plates = [own._replace(role="") for own in self.plates]
        plates[self.player] = self.plates[self.player]
        return {"text": self.text(state), "plates": plates, "active": None}

    def text(self, state: State) -> str:
        """The table, for a terminal."""
        return self._ask(render, state, self.player)

    def words(self, state: State, move: int) -> str:
        """An action of the player's own, or any move that it may see."""
        return self._ask(describe, state, move)

    def question(self, state: State) -> str:
        """What the player is being asked."""
        return "Your move"

    def clicks(self, state: State, actions: Sequence[int]) -> dict[int, Clicks]:
        """For those of the player's legal actions that can be made on the table."""
        return {}

    def record(self, end: State, player: int) -> dict[str, Any]:
        """Columns of the log that the game fills in its own way."""
        return {}

    def reshuffled(self, engine: Engine, codes: Codes, rng: np.random.Generator) -> Codes:
        """The same positions with new luck to come, for a game whose states fix it in advance."""
        return codes

    def _ask(self, rule: Callable[[Game, State, int], str], state: State, number: int) -> str:
        try:
            return rule(self.game, state, number)
        except FAULTS as error:
            raise rules_error(error, state, None) from error
