"""A session in the terminal, for one person or for several who pass the keyboard."""

import sys
from typing import Final

from ludometer.measure.luck import Split
from ludometer.play.review import Hint, account, hints, review
from ludometer.play.roster import Roster
from ludometer.play.session import Session
from ludometer.scale import scale_of
from ludometer.support.errors import InputError
from ludometer.support.terminal import notify, say, show_table

# The screen, and what has scrolled off it.
_CLEAR: Final = "\x1b[H\x1b[2J\x1b[3J"


class _LeftError(Exception):
    """The person has left the game."""


class Terminal:
    def __init__(self, session: Session, roster: Roster) -> None:
        self._session, self._roster = session, roster
        self._takes_turns = len(session.views) > 1 and not session.game.perfect_information
        # Whose view is on the screen, and how many of each person's frames have been told.
        self._holder = None if self._takes_turns else min(session.views)
        self._told = dict.fromkeys(session.views, 0)

    def play(self) -> bool:
        """Play to the end, and say so, or until a person leaves."""
        session = self._session
        try:
            while True:
                session.advance()
                self._tell()
                if session.fault:
                    raise session.fault
                if (person := session.asked) is None:
                    break
                self._hand_to(person)
                session.act(self._ask(person))
        except _LeftError:
            say("You have left the game.")
            return False
        if self._holder is not None:
            self._show_position(self._holder)
        say(session.verdict([*session.views]), "")
        return True

    def show_reviews(self) -> None:
        self._solve("the review. Ctrl-C skips it")
        session = self._session
        for number, person in enumerate(session.views):
            found = review(session, person, self._roster)
            if found.split and not number:
                self._show_split(found.title, person, found.split)
            if rows := [[*filter(None, own[1:])] for own in found.mistakes]:
                header = (
                    ["played", "best", "cost"] if self._roster.oracle else ["played", "instead"]
                )
                whose = f"{session.plates[person].who}: " * (len(session.views) > 1)
                show_table(whose + found.mistakes_title, header, rows)

    def _tell(self) -> None:
        if self._holder is not None:
            frames = self._session.views[self._holder].frames
            for frame in frames[self._told[self._holder] :]:
                for line in frame.lines:
                    say("  " * line.minor + line.text)
            self._told[self._holder] = len(frames)

    def _hand_to(self, person: int) -> None:
        if not self._takes_turns or person == self._holder:
            return
        name = self._session.plates[person].who
        say("", f"{name} is next.")
        _read("Press Enter to clear the screen: ")
        print(_CLEAR * sys.stdout.isatty(), end="")
        say(f"Pass the keyboard to {name}.")
        _read("Press Enter once the others look away: ")
        self._holder = person
        self._tell()

    def _ask(self, person: int) -> int:
        session, roster = self._session, self._roster
        menu = {str(number): action for number, action in enumerate(session.actions, start=1)}
        has_hints = roster.oracle or roster.is_unsolved or roster.adviser
        choices = f"1-{len(menu)}{', h for a hint' if has_hints else ''}, q to leave"
        self._show_position(person)
        if len(session.views) > 1:
            say(f"{session.plates[person].who} ({session.plates[person].role}) to move:")
        self._show_menu(person, menu, {})
        while (answer := _read(f"Your move ({choices}): ")) not in menu:
            if has_hints and answer in ("h", "hint", "?"):
                self._show_hints(person, menu)
            else:
                say("That is not one of the choices.")
        say("")
        return menu[answer]

    def _show_hints(self, person: int, menu: dict[str, int]) -> None:
        if not (self._roster.oracle or self._roster.adviser):
            self._solve("hints")
        try:
            found = hints(self._session, self._roster)
        except InputError as error:
            notify(*error.lines)
        else:
            self._show_menu(person, menu, found)
            if not found:
                say(str(self._roster.prepared.solution))

    def _solve(self, purpose: str) -> None:
        if self._roster.is_unsolved:
            notify(f"Solving the game for {purpose}.")
            self._roster.solve()

    def _show_position(self, person: int) -> None:
        say("", *self._session.views[person].text(self._session.state).split("\n"), "")

    def _show_menu(self, person: int, menu: dict[str, int], advice: dict[int, Hint]) -> None:
        view, state = self._session.views[person], self._session.state
        words = {action: view.words(state, action) for action in menu.values()}
        width = max(map(len, words.values()))
        for number, action in menu.items():
            remark = advice[action].words if action in advice else ""
            say(f"{number:>3}. {words[action]:<{width}}  {remark}".rstrip())

    def _show_split(self, title: str, person: int, split: Split) -> None:
        session = self._session
        names, show = [plate.label for plate in session.plates], scale_of(session.game).show
        if len(session.views) == 1:
            names[person] = "you"
        rows = [["at the start", *map(show, split.start)]]
        for cause, changes in account(session, person, split):
            rows.append([cause, *(show(change, "difference", sign="+") for change in changes)])
        show_table(title, ["", *names], [*rows, ["at the end", *map(show, split.outcome)]])


def _read(prompt: str) -> str:
    """A line from the person, unless they leave."""
    try:
        answer = input(prompt).strip().lower()
    except UnicodeDecodeError:
        return ""
    except EOFError:
        say("")
        raise _LeftError from None
    if answer in ("q", "quit"):
        raise _LeftError
    return answer
