"""Bang! logs whose winners are drawn from known strengths, with no cards played."""

import numpy as np

from ludometer.envs.bang.cards import DEPUTY, OUTLAW, RENEGADE, ROLE_COUNTS, SHERIFF
from ludometer.records.grading.reading import read_log
from ludometer.records.grading.simulation import Place, as_bang_rows, as_player_rows
from ludometer.records.tables import Source
from ludometer.storage.files import write_csv

HEADER = "Winning Team,Sheriff,Deputy 1,Deputy 2,Outlaw 1,Outlaw 2,Outlaw 3,Renegade 1,Renegade 2"
CHARACTERS = [f"Character {number}" for number in range(16)]
FORMS = {"games": as_bang_rows, "players": as_player_rows}


def draw_games(count, strengths, rng, *, first_character=0.0, outlaw_by_sheriff=0.0):
    """Player n has `strengths[n]`. The keywords plant effects, in log-odds."""
    games = []
    for size in rng.integers(4, min(len(strengths), 8) + 1, count).tolist():
        roles = np.repeat(range(4), ROLE_COUNTS[size]).tolist()
        players, characters = rng.permutation(len(strengths))[:size], rng.permutation(16)[:size]
        seats = rng.permutation(size)
        neighbours = np.isin((seats - seats[0]) % size, (1, size - 1))
        pull = np.asarray(strengths)[players] + first_character * (characters == 0)
        pull += outlaw_by_sheriff * (neighbours & np.equal(roles, OUTLAW))
        # Law is side 0, the Outlaws side 1, and each Renegade one more.
        sides = np.array([{SHERIFF: 0, DEPUTY: 0, OUTLAW: 1, RENEGADE: 2}[role] for role in roles])
        sides[-1] += size == 8
        usual = np.array([0, 0.5 if size % 2 == 0 else -0.1, -1.2, -1.2])[: sides[-1] + 1]
        winner = (usual + np.bincount(sides, pull) + rng.gumbel(size=len(usual))).argmax()
        games.append(
            [
                Place(
                    f"Player {players[i]}",
                    roles[i],
                    seats[i] + 1,
                    CHARACTERS[characters[i]],
                    sides[i] == winner,
                )
                for i in range(size)
            ]
        )
    return games


def as_log(games, folder, form="games"):
    """The games as `grade` would read them from a file."""
    write_csv(folder / "log.csv", *FORMS[form](games))
    return read_log(Source(folder / "log.csv"))


def typed_log(folder, lines, *, skip=False, any_winners=False):
    path = folder / "log.csv"
    path.write_text("\n".join(lines), encoding="utf-8")
    return read_log(Source(path, skip_bad_rows=skip), any_winners=any_winners)
