"""Sessions in a browser: a Flask application that answers this machine's own pages only."""

import logging
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Sequence
from functools import partial
from typing import Any, Final

from flask import Flask, Response, abort, g, redirect, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, make_server

from ludometer.game import OVER, role_names
from ludometer.play.host import Game, Host, Screen, frame_at
from ludometer.play.review import account, hints
from ludometer.play.roster import HUMAN, LONGEST_NAME, Entrant
from ludometer.play.views.base import Scene, View
from ludometer.scale import scale_of
from ludometer.support.errors import InputError
from ludometer.support.terminal import notify, say
from ludometer.support.text import quoted

LOOPBACK: Final = "127.0.0.1"
_HEADERS: Final = {
    "Content-Security-Policy": "default-src 'self'; style-src-attr 'unsafe-inline'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_LARGEST_REQUEST: Final = 2**16
_NO_GAME: Final = "No game has this address. Games last as long as the command that serves them."


class Site:
    """The pages. `entrants` fill the form for a new game, and a POLICY of "" is the strongest."""

    def __init__(self, host: Host, entrants: Sequence[Entrant]) -> None:
        self._host, self._roster, self._entrants = host, host.roster, entrants
        # Users' rules and policies were not written for threads.
        self._lock = threading.Lock()
        self.app = app = Flask(__name__)
        # Another site could point its own name at this machine, and so pass for the same origin.
        app.config.update(
            TRUSTED_HOSTS=[LOOPBACK, "localhost"], MAX_CONTENT_LENGTH=_LARGEST_REQUEST
        )
        app.jinja_options = {"autoescape": True, "trim_blocks": True, "lstrip_blocks": True}
        app.jinja_env.globals["title"] = self._roster.title
        app.before_request(self._admit)
        app.after_request(_with_headers)
        app.teardown_request(self._dismiss)
        app.register_error_handler(
            HTTPException, lambda error: _plain(error.description, error.code)
        )
        app.register_error_handler(InputError, lambda error: _plain(str(error), 422))
        app.get("/")(self._lobby)
        app.post("/")(self._start)
        app.get("/seats/<key>")(self._seats)
        app.get("/at/<key>")(self._table)
        app.get("/at/<key>/state")(self._state)
        app.post("/at/<key>/move")(self._move)
        app.get("/at/<key>/hints")(self._hints)
        app.get("/at/<key>/review")(self._review)
        app.post("/at/<key>/again")(self._again)

    def _admit(self) -> None:
        own = request.host_url.rstrip("/")
        site = request.headers.get("Sec-Fetch-Site", "none")
        if request.headers.get("Origin", own) != own or site not in ("none", "same-origin"):
            abort(403, "Requests from other sites are refused. Type the address yourself.")
        g.is_admitted = self._lock.acquire()

    def _dismiss(self, error: BaseException | None) -> None:
        if g.pop("is_admitted", False):
            self._lock.release()

    def _lobby(self, entrants: Sequence[Entrant] = (), error: str = "") -> str:
        roster = self._roster
        return render_template(
            "lobby.html.j2",
            entrants=[
                own._replace(player=own.player or roster.strongest)
                for own in entrants or self._entrants
            ],
            offered=roster.offered,
            is_solving=roster.is_unsolved,
            roles=role_names(roster.prepared.game),
            log=self._host.log,
            longest_name=LONGEST_NAME,
            own_tabs=request.form.get("screens") == "own",
            error=error,
        )

    def _start(self) -> ResponseReturnValue:
        form = request.form
        entrants = [
            Entrant(form[f"player{at}"], form.get(f"name{at}", ""), form.get(f"role{at}") or None)
            for at in range(len(self._entrants))
        ]
        try:
            for own in entrants:
                if own.player not in (HUMAN, *self._roster.offered):
                    raise InputError(f"{quoted(own.player)} is not one of the players on offer.")
                if self._host.log and own.player == HUMAN and not own.name.strip():
                    raise InputError("give each person a name for the log.")
            game = self._host.deal(entrants, form.get("screens") == "own")
        except InputError as error:
            return self._lobby(entrants, str(error)), 422
        self._entrants = [own._replace(role=None) for own in entrants]
        _announce(game)
        return redirect(address_of(game), 303)

    def _seats(self, key: str) -> str:
        game = self._host.games.get(key) or abort(404, _NO_GAME)
        return render_template("seats.html.j2", screens=game.screens)

    def _screen(self, key: str) -> Screen:
        return self._host.screens.get(key) or abort(404, _NO_GAME)

    def _table(self, key: str) -> str:
        return render_template("table.html.j2", screen=self._screen(key))

    def _state(self, key: str) -> dict[str, Any]:
        self._host.advance((screen := self._screen(key)).game)
        return self._report(screen)

    def _move(self, key: str) -> ResponseReturnValue:
        screen, form = self._screen(key), request.form
        session = screen.game.session
        is_new = screen.accept(form.get("turn", -1, int), form.get("action", type=int))
        # A move is shown while the computer thinks, unless that would show that it has a choice.
        if session.mover == OVER or not session.game.perfect_information:
            self._host.advance(screen.game)
        return self._report(screen), 200 if is_new else 409

    def _report(self, screen: Screen) -> dict[str, Any]:
        since, holder = max(request.args.get("since", 0, int), 0), request.args.get("holder", "")
        report = screen.report(since, holder, _draw)
        return report | {"has_hints": bool(self._roster.oracle or self._roster.adviser)}

    def _hints(self, key: str) -> dict[str, Any]:
        screen = self._screen(key)
        found = {} if screen.asked is None else hints(screen.game.session, self._roster)
        return {"turn": screen.turn, "hints": {a: hint._asdict() for a, hint in found.items()}}

    def _review(self, key: str) -> str:
        screen = self._screen(key)
        session = screen.game.session
        if session.mover != OVER or session.fault or screen.holder is None:
            abort(409, "Only a finished game has a review.")
        return "".join(self._review_for(screen, person, screen.holder) for person in screen.people)

    def _review_for(self, screen: Screen, person: int, holder: int) -> str:
        session, found = screen.game.session, self._host.review(screen.game, person)
        scale = scale_of(session.game)
        changes = account(session, person, found.split) if found.split else []
        return render_template(
            "review.html.j2",
            review=found,
            who=session.plates[person].who if len(screen.people) > 1 else "",
            person=person,
            changes=[(cause, change[person]) for cause, change in changes],
            show=scale.show,
            # Scores seldom come near their bounds.
            span=found.span if scale.in_points else (0, 1),
            decimals=int(scale.in_points),
            frame_at=partial(frame_at, session.views[holder]),
            last=max(len(session.views[holder].frames) - 1, 1),
            is_solving=self._roster.is_unsolved,
        )

    def _again(self, key: str) -> ResponseReturnValue:
        if (screen := self._screen(key)).game.session.mover != OVER:
            abort(409, "This game is not over.")
        is_first, following = screen.game.next is None, self._host.again(screen)
        if is_first:
            _announce(following.game)
        return redirect(f"/at/{following.key}", 303)


def address_of(game: Game) -> str:
    """The path of its one screen, or of the list of them."""
    return f"/at/{game.screens[0].key}" if len(game.screens) == 1 else f"/seats/{game.key}"


def _announce(game: Game) -> None:
    notify(f"A game has begun at {request.host_url.rstrip('/')}{address_of(game)}")


def _draw(view: View, scene: Scene) -> str:
    return render_template(f"tables/{view.template}.html.j2", **scene)


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _plain(message: str, status: int) -> ResponseReturnValue:
    return f"{message}\n", status, {"Content-Type": "text/plain; charset=utf-8"}


def listen(site: Site, port: int) -> BaseWSGIServer:
    """A server that has its port, but does not answer yet."""
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    try:
        # Werkzeug would exit the program if the port were taken.
        with socket.create_server((LOOPBACK, port)) as own:
            return make_server(LOOPBACK, port, site.app, threaded=True, fd=own.fileno())
    except OSError as error:
        why = os.strerror(error.errno or 0)
        raise InputError(f"cannot use port {port}: {why}. port=0 takes a free one.") from error


def serve(host: Host, entrants: Sequence[Entrant], port: int, game: Game | None) -> None:
    """Serve until Ctrl-C, from `game` or else the form for one. A long solve goes on meanwhile."""
    server = listen(Site(host, entrants), port)
    address = f"http://{LOOPBACK}:{server.port}{address_of(game) if game else '/'}"
    say(address)
    sys.stdout.flush()
    notify("Open that address to play. Ctrl-C stops the server, and ends its games.")
    if host.roster.is_unsolved:
        threading.Thread(target=_solve, args=[host], daemon=True).start()
    # Without a display, `webbrowser` would take over the terminal with a text browser.
    if sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    server.serve_forever()


def _solve(host: Host) -> None:
    try:
        host.roster.solve()
    except InputError as error:
        host.roster.prepared.solution = str(error)
        notify("The game could not be solved:", *error.lines)
    except RuntimeError:
        # A solver's threads cannot start once the program is ending.
        if threading.main_thread().is_alive():
            raise
