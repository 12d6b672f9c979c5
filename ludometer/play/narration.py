"""What a person at the table is told. With hidden information, only what their player may know."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, cast

import numpy as np

from ludometer.envs.engines.loop import draw_chance
from ludometer.envs.registry import registration
from ludometer.envs.validation.contract import FAULTS, rules_error
from ludometer.game import CHANCE, Game, State, describe, render

if TYPE_CHECKING:
    from ludometer.rules.game import RulesGame


class Narrator:
    """Safe for any game: it shows the person's own view, and says nothing of what others do."""

    def __init__(self, game: Game, person: int, dice: np.random.Generator) -> None:
        """`dice` is a twin of the batch's generator."""
        self.game, self.person, self.dice = game, person, dice

    def view(self, state: State) -> str:
        """The board or table."""
        return self._text(render, state, self.person)

    def words(self, state: State, move: int) -> str:
        """An action or a chance move."""
        return self._text(describe, state, move)

    def opening(self, dealt: State) -> list[str]:
        """What happened before the first move."""
        return []

    def move(self, before: State, action: int, after: State) -> list[str]:
        """An action, and the chance events that followed it."""
        return []

    def _text(self, rule: Callable[[Game, State, int], str], state: State, number: int) -> str:
        try:
            return rule(self.game, state, number)
        except FAULTS as error:
            raise rules_error(error, state, None) from error


class OpenNarrator(Narrator):
    """For perfect information: tells every move, by players and by chance.

    A batch does not report chance moves. Every engine draws them as the rules do, though, so they
    are dealt again here from `dice`.
    """

    def opening(self, dealt: State) -> list[str]:
        return self._chances(self.game.start(), dealt)

    def move(self, before: State, action: int, after: State) -> list[str]:
        return self._lines(before, action) + self._chances(self.game.step(before, action), after)

    def _chances(self, state: State, settled: State) -> list[str]:
        lines = []
        while self.game.mover(state) == CHANCE:
            move = draw_chance(self.game, state, self.dice)
            lines += self._lines(state, move)
            state = self.game.step(state, move)
        assert state == settled, "the engine and the rules dealt different games"
        return lines

    def _lines(self, state: State, move: int) -> list[str]:
        mover, words = self.game.mover(state), self.words(state, move)
        if mover == CHANCE:
            return [f"({words})"]
        return [f"{'you' if mover == self.person else self.game.roles[mover]}: {words}"]


class RulesNarrator(OpenNarrator):
    """`Rules` say who sees each event, so this tells as much of every move as the person sees."""

    def _lines(self, state: State, move: int) -> list[str]:
        return cast("RulesGame", self.game).narrate(cast(bytes, state), move, self.person)


def narrator_for(game: Game, person: int, dice: np.random.Generator) -> Narrator:
    """The narrator that can tell the most about this game."""
    usual = OpenNarrator if game.perfect_information else Narrator
    own = registration(game).narrator
    narrator: Narrator = (resolve_name(own) if own else usual)(game, person, dice)
    return narrator
