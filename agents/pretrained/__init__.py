"""`pretrained`: the agents that come with the package. `make pretrained` trains them again."""

import re
from pathlib import Path

from ludometer.envs.prepared import PreparedGame
from ludometer.envs.registry import GAMES, identify, make_game
from ludometer.storage.runs import POLICY_FILES
from ludometer.support.errors import InputError

_NAME = re.compile(r"pretrained(:(?:lookahead|search)\d*)?")


def shipped_policy(prepared: PreparedGame, name: str) -> str | None:
    """The POLICY that `pretrained` stands for, with any other search that is typed after it.

    None for another name, and where the user has a run of their own in a folder so called.
    """
    if not (typed := _NAME.fullmatch(name)) or Path("pretrained", POLICY_FILES[None]).exists():
        return None
    own, identity = prepared.registration.pretrained, prepared.identity
    if own is None or identity != identify(make_game(identity.name)):
        games = " and ".join(game for game, entry in GAMES.items() if entry.pretrained)
        raise InputError(
            f"`pretrained` plays {games} at their default settings, and not {identity}. "
            "Train an agent with `ludometer train`, and give its folder."
        )
    folder = own.partition(":")[0]
    return f"{Path(__file__).parent}/{folder + typed[1] if typed[1] else own}"
