"""Finding a game's oracle, or the reason that it has none."""

from ludometer.envs.engines import memo
from ludometer.envs.registry import extension, identify
from ludometer.errors import NoOracleError
from ludometer.game import Game
from ludometer.oracle.base import Oracle
from ludometer.oracle.graph_oracle import GraphOracle


def oracle_or_reason(game: Game) -> Oracle | str:
    """The game's oracle, solved once, or a sentence on why there is none."""
    built = memo(game)
    if "oracle" not in built:
        try:
            built["oracle"] = _solve(game)
        except NoOracleError as error:
            built["oracle"] = f"{identify(game)} has no oracle: {error}"
    found: Oracle | str = built["oracle"]
    return found


def optional_oracle(game: Game) -> Oracle | None:
    """The game's oracle, if it has one."""
    found = oracle_or_reason(game)
    return None if isinstance(found, str) else found


def oracle_of(game: Game) -> Oracle:
    """The game's oracle, or a refusal that points to what still works."""
    found = oracle_or_reason(game)
    if isinstance(found, str):
        raise NoOracleError(
            f"{found} `train` estimates the skill score without one, and `evaluate` takes other "
            "opponents, such as opponents=random."
        )
    return found


def _solve(game: Game) -> Oracle:
    if not game.perfect_information:
        raise NoOracleError("it has hidden information, and a solver would play with open cards.")
    oracle: Oracle = (extension(game, "oracle") or GraphOracle)(game)
    return oracle
