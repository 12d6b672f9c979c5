"""Blackjack's table. A state has only the sums, so the cards are remembered as they are dealt."""

from collections.abc import Sequence

from ludometer.envs.blackjack.game import DEALER, HIT, PLAYER, Blackjack, Deal, Phase
from ludometer.game import CHANCE
from ludometer.play.views.base import Clicks, Line, Plate, Scene, Step, View

_SUITS = "♠♥♣♦"
_DEALERS = (Phase.DEALER_CARD, Phase.DEALER_CHOOSES, Phase.DEALER_DRAWS)


class BlackjackView(View):
    template = "blackjack"
    game: Blackjack

    def begin(self, start: Deal) -> None:
        self._hands: list[list[tuple[int, str]]] = [[], []]
        self._left = [*start.deck]
        stands = getattr(self.game, "dealer_stands", None)
        self._plates = [*self.plates, Plate("dealer", f"stands on {stands}")][:2]
        super().begin(start)

    def tell(self, step: Step) -> list[Line]:
        side = DEALER if step.before.phase in _DEALERS else PLAYER
        who = self._plates[side].label
        if step.mover != CHANCE:
            return [Line(f"{who} {'hits' if step.move == HIT else 'stays'}", side)]
        self._left[step.move - 1] -= 1
        # Suits count for nothing. They only tell a rank's copies apart.
        suit = _SUITS[(step.move + self._left[step.move - 1]) % len(_SUITS)]
        self._hands[side].append((step.move, suit))
        total = (step.after.player, step.after.dealer)[side]
        bust = ", and is bust" * (total > self.game.bust_above)
        return [Line(f"{who} draws {step.move}, for {total}{bust}", side, minor=True)]

    def scene(self, state: Deal) -> Scene:
        turn = DEALER if state.phase in _DEALERS else PLAYER
        sides = [
            {
                "seat": side,
                "plate": self._plates[side],
                "cards": [*self._hands[side]],
                "total": total,
                "active": side == turn and state.phase is not Phase.FINISHED,
            }
            for side, total in enumerate((state.player, state.dealer))
        ]
        return {
            "near": sides[self.player],
            "far": sides[1 - self.player],
            "left": [*self._left],
            "limit": self.game.bust_above,
        }

    def question(self, state: Deal) -> str:
        return "Hit or stay?"

    def clicks(self, state: Deal, actions: Sequence[int]) -> dict[int, Clicks]:
        return {action: Clicks(["deck" if action == HIT else "hand"]) for action in actions}
