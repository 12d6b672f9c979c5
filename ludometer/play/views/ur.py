"""Ur's board, with the viewer's own row nearest."""

from collections.abc import Sequence

from ludometer.envs.ur import rules as ur
from ludometer.envs.ur.drawing import route
from ludometer.envs.ur.game import Ur
from ludometer.game import CHANCE, OVER
from ludometer.play.views.base import Clicks, Line, Scene, Step, View

_LAST_ROW = 2


class UrView(View):
    template = "ur"
    game: Ur

    def begin(self, start: int) -> None:
        near = route(self.game.rules)
        far = [(_LAST_ROW - row, column) for row, column in near]
        self._routes = (near, far) if self.player == 0 else (far, near)
        self._roll: tuple[int, int] | None = None  # who rolled, and what
        self._moved: dict[str, str] = {}  # where a piece has just come from, by where it is
        super().begin(start)

    def tell(self, step: Step) -> list[Line]:
        _, _, turn, roll = ur.unpack(step.before)
        who, self._moved = self.plates[turn].label, {}
        if step.mover == CHANCE:
            self._roll = turn, step.move
            return [Line(f"{who} rolls {step.move}", turn, minor=True)]
        if step.move == ur.PASS:
            return [Line(f"{who} cannot move", turn)]
        self._moved = {self._place(turn, step.move): self._place(turn, step.move - roll)}
        return [Line(f"{who}: {self.words(step.before, step.move)}", turn)]

    def scene(self, state: int) -> Scene:
        rules, sides = self.game.rules, ur.sides(state, 0)
        squares: dict[tuple[int, int], Scene] = {}
        for owner in (1 - self.player, self.player):
            for step, at in enumerate(self._routes[owner], 1):
                square = squares.setdefault(at, {"place": self._place(owner, step)})
                square |= {"row": at[0], "column": at[1], "step": step}
                square["rosette"] = bool(rules.rosettes >> step & 1)
                if sides[owner] >> step & 1:
                    square["piece"] = owner
        turn = None if ur.mover(state) == OVER else ur.unpack(state)[2]
        camps = [
            {
                "seat": owner,
                "plate": self.plates[owner],
                "home": ur.at_home(side),
                "off": ur.borne_off(rules, side),
                "active": owner == turn,
                "roll": self._roll[1] if self._roll and self._roll[0] == owner else None,
            }
            for owner, side in enumerate(sides)
        ]
        return {
            "squares": [*squares.values()],
            "near": camps[self.player],
            "far": camps[1 - self.player],
            "plates": self.plates,
            "dice": self.game.dice,
            "moved": self._moved,
        }

    def question(self, state: int) -> str:
        return f"Move a piece by {ur.unpack(state)[3]}"

    def clicks(self, state: int, actions: Sequence[int]) -> dict[int, Clicks]:
        _, _, turn, roll = ur.unpack(state)
        return {
            action: Clicks([self._place(turn, action - roll)], [self._place(turn, action)])
            for action in actions
        }

    def _place(self, owner: int, step: int) -> str:
        if not 0 < step < self.game.rules.goal:
            return f"{'off' if step else 'home'}-{owner}"
        return "square-{}-{}".format(*self._routes[owner][step - 1])
