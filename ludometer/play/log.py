"""The log of finished games: a player a row, as `grade` and `rate` read it."""

import csv
import io
from pathlib import Path
from typing import Any, Final

from ludometer.play.roster import Roster
from ludometer.play.session import Session
from ludometer.rules.text import seat_names
from ludometer.scale import scale_of
from ludometer.storage.files import writable_folder, write_text, writing
from ludometer.storage.locks import locked
from ludometer.support.errors import InputError
from ludometer.support.text import quoted, spreadsheet_text

_COLUMNS: Final = (
    *("game", "player", "team", "won", "role", "seat", "character"),
    *("any winners", "title", "seed"),
)
_FILE_IN_A_FOLDER: Final = "games.csv"
# Excel garbles accents unless this comes first.
_BYTE_ORDER_MARK: Final = "\ufeff"


class Log:
    """`out` is a CSV file, or a folder for one. It is checked at once, so that no game is lost."""

    def __init__(self, out: str, roster: Roster) -> None:
        path, game = Path(out).expanduser(), roster.prepared.game
        self.path = path if path.suffix.lower() == ".csv" else path / _FILE_IN_A_FOLDER
        self._title = spreadsheet_text(roster.title)
        self._unwritten: list[Session] = []
        if len(game.roles) == 1 and scale_of(game).in_points:
            raise InputError(
                "a game of points for one player has no winner to log. Leave out out=."
            )
        self._read()
        writable_folder(self.path.parent)

    def add(self, session: Session) -> None:
        """A game that cannot be written now, as while Excel has the file, goes in with the next."""
        self._unwritten.append(session)
        self.flush()

    def flush(self) -> None:
        if not self._unwritten:
            return
        with locked(self.path.with_name(f".{self.path.name}.lock"), lambda: None):
            text, last = self._read()
            writer = csv.DictWriter(added := io.StringIO(), _COLUMNS)
            if not text:
                writer.writeheader()
            for number, session in enumerate(self._unwritten, last + 1):
                common = {"game": number, "title": self._title, "seed": session.seed}
                writer.writerows(row | common for row in _rows(session))
            text += "\r\n" * (text[-1:] not in "\r\n") + added.getvalue()
            write_text(self.path, _BYTE_ORDER_MARK * (not text.isascii()) + text, ours=True)
            self._unwritten.clear()

    def _read(self) -> tuple[str, int]:
        """The file's text, and the highest number of a game in it."""
        refusal = f"{self.path} is not a log that `play` wrote. Give out= another file."
        try:
            with writing(self.path):
                text = self.path.read_bytes().decode("utf-8-sig") if self.path.exists() else ""
            rows = [*(reader := csv.DictReader(io.StringIO(text, newline="")))]
        except (UnicodeDecodeError, csv.Error):
            raise InputError(refusal) from None
        if text and (reader.fieldnames or [])[: len(_COLUMNS)] != [*_COLUMNS]:
            raise InputError(refusal)
        for title in {row["title"] for row in rows} - {self._title, "", None}:
            raise InputError(f"{self.path} is a log of {quoted(title)}. Give out= another file.")
        return text, max((int(row["game"]) for row in rows if row["game"].isdecimal()), default=0)


def _rows(session: Session) -> list[dict[str, Any]]:
    """Each role is a team, so that `grade` allows for the luck of the seat."""
    view, shares = next(iter(session.views.values())), session.shares.tolist()
    rows = [
        # `grade` would take a folder's path for several names.
        {"player": spreadsheet_text(seat.name.replace("/", "\\") or "Person")}
        | {"team": spreadsheet_text(role)}
        | view.record(session.state, player)
        for player, (seat, role) in enumerate(
            zip(session.seats, seat_names(session.game.roles), strict=True)
        )
    ]
    if len(rows) == 1:
        rows, shares = [*rows, {"player": "the house", "team": "house"}], [shares[0], 1 - shares[0]]
    best, is_level = max(shares), len({*shares}) == 1
    for row, share in zip(rows, shares, strict=True):
        won = "yes" if share == best else "no"
        row["won"] = {0: "no", 1: "yes"}.get(share, "draw") if is_level else won
    winners = sum(row["won"] == "yes" for row in rows)
    return [row | {"any winners": "" if winners == 1 else "yes"} for row in rows]
