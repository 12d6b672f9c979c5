"""Bang!'s teams and roles, in the words that logs use for them."""

import re
from collections import Counter

import numpy as np

from ludometer.envs.bang.cards import DEPUTY, OUTLAW, RENEGADE, ROLE_COUNTS, ROLES, SHERIFF
from ludometer.records.tables import EMPTY
from ludometer.records.tables.cells import CellError, count, is_empty, keyword
from ludometer.support.arrays import Ints, numbered
from ludometer.support.text import counted, listed, quoted

TEAMS = ["Law", "Outlaw", "Renegade"]
LAW, OUTLAWS, RENEGADES = range(len(TEAMS))

ROLE_TITLES = {SHERIFF: "Sheriff", DEPUTY: "Deputy", OUTLAW: "Outlaw", RENEGADE: "Renegade"}
_TEAM_OF = {SHERIFF: LAW, DEPUTY: LAW, OUTLAW: OUTLAWS, RENEGADE: RENEGADES}
TEAM_OF_ROLE = np.array([_TEAM_OF[role] for role in sorted(_TEAM_OF)])

_ROLE_WORDS = {
    word: role
    for role, words in {
        SHERIFF: "sheriff sherriff sherif",
        DEPUTY: "deputy deputies vice",
        OUTLAW: "outlaw outlaws bandit bandits",
        RENEGADE: "renegade renegades",
    }.items()
    for word in words.split()
}
_LAW_WORDS = re.compile("law(m[ae]n)?|sheriff(and)?deput(y|ies)")
# With this share of its teams in Bang!'s words a log is of Bang!, and the rest are slips.
_MOSTLY = 0.75


def _word(text: str) -> str:
    """`The Outlaws`, `Team Law` and `Outlaw 2` come down to one word."""
    word = keyword(text).rstrip("0123456789").removeprefix("the")
    return word.removeprefix("team").removesuffix("team")


def known_team(text: str) -> int | None:
    """The team that these words mean, if any."""
    word = _word(text)
    if word in _ROLE_WORDS:
        return _TEAM_OF[_ROLE_WORDS[word]]
    return LAW if _LAW_WORDS.fullmatch(word) else None


def is_bang(labels: list[str]) -> bool:
    """Whether these are the teams of Bang!."""
    teams = Counter(map({text: known_team(text) for text in set(labels)}.get, labels))
    return teams[LAW] > 0 and teams[OUTLAWS] > 0 and teams[None] <= (1 - _MOSTLY) * len(labels)


def parse_seat(text: str) -> int:
    """A seat's number, or `EMPTY`."""
    return EMPTY if is_empty(text) else count(text)


def parse_team(text: str) -> int:
    """A team, which must be there."""
    team = known_team(text)
    if team is None:
        found = f"{quoted(text)} is not a team" if text else "it is empty"
        raise CellError(f"{found}. Write Law, Outlaw or Renegade.")
    return team


def parse_role(text: str) -> int:
    """A role, or `EMPTY`."""
    if is_empty(text):
        return EMPTY
    if _word(text) not in _ROLE_WORDS:
        raise CellError(f"{quoted(text)} is not a role. Write Sheriff, Deputy, Outlaw or Renegade.")
    return _ROLE_WORDS[_word(text)]


def role_problems(game: Ints, role: Ints, games: int) -> dict[int, tuple[int, str]]:
    """The games whose roles the rules never deal, each with the role most at fault and why."""
    counts = np.bincount(game * ROLES + role, minlength=games * ROLES).reshape(games, ROLES)
    kind = numbered(*counts.T)
    examples = counts[np.unique(kind, return_index=True)[1]].tolist()
    verdicts = [_role_problem(tuple(example)) for example in examples]
    return {game: verdict for game, k in enumerate(kind.tolist()) if (verdict := verdicts[k])}


def _role_problem(counts: tuple[int, ...]) -> tuple[int, str] | None:
    players = sum(counts)
    if counts == ROLE_COUNTS.get(players):
        return None
    if not counts[SHERIFF]:
        return SHERIFF, "the game has no Sheriff."
    nearest = min(ROLE_COUNTS.values(), key=lambda legal: np.abs(np.subtract(legal, counts)).sum())
    role = int(np.flatnonzero(np.subtract(nearest, counts))[0])
    if players in ROLE_COUNTS:
        rule = f"{players} players have {_spelled(ROLE_COUNTS[players])}"
    else:
        rule = f"the game is for {min(ROLE_COUNTS)} to {max(ROLE_COUNTS)} players"
    return role, f"{_spelled(counts)} is an impossible set of roles: {rule}."


def _spelled(counts: tuple[int, ...]) -> str:
    roles = [counted(number, ROLE_TITLES[role]) for role, number in enumerate(counts) if number]
    return listed(roles).replace("Deputys", "Deputies")
