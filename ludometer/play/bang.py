"""Bang! as told from its journal. Its moves are not told: being asked can give away a hand."""

from ludometer.envs.bang.kernels import table_of
from ludometer.envs.bang.text import events_since
from ludometer.game import State
from ludometer.play.narration import Narrator


class BangNarrator(Narrator):
    """Tells each public event once, as it happens."""

    def view(self, state: State) -> str:
        # The game's own view starts with the latest events, which have been told already.
        lines = super().view(state).split("\n")
        return "\n".join(lines[lines.index("") + 1 :])

    def opening(self, dealt: State) -> list[str]:
        return events_since(table_of(dealt), 0)

    def move(self, before: State, action: int, after: State) -> list[str]:
        return events_since(table_of(after), int(table_of(before).events))
