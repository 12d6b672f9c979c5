"""What the searchers need to know of states, whichever engine encodes them."""

from ludometer.game import Game
from ludometer.support.errors import InputError


def require_perfect_information(game: Game, searcher: str) -> None:
    """Refuse a game in which searching would be cheating."""
    if not game.perfect_information:
        raise InputError(
            f"{searcher} searches from the whole state, so in a game of hidden information it "
            "would see what its player may not. Use a policy that reads observations, such as a "
            "`train` run's."
        )
