"""Play any game, in the terminal or a browser: `ludometer play game=ur browser=true`."""

import sys
from collections.abc import Sequence
from shlex import quote
from typing import Any, cast

from omegaconf import DictConfig, OmegaConf
from pydantic import Field

from ludometer.api.job import parse
from ludometer.cli.hydra_app import launch
from ludometer.cli.shell import run
from ludometer.game import player_of
from ludometer.play.host import Host
from ludometer.play.log import Log
from ludometer.play.roster import HUMAN, Entrant, Roster, names_of
from ludometer.play.terminal import Terminal
from ludometer.support.errors import InputError
from ludometer.support.settings import Device, Settings
from ludometer.support.terminal import say
from ludometer.support.text import counted, listed


class PlaySettings(Settings):
    seed: int | None = Field(ge=0)
    opponents: str | tuple[str, ...] | None
    names: tuple[str, ...]
    role: str | None
    hints: bool
    browser: bool
    port: int = Field(ge=0, le=65535)
    device: Device


def _job(config: DictConfig) -> None:
    values = cast(dict[str, Any], OmegaConf.to_container(config, resolve=True))
    out = values.pop("out")
    prepared, settings = parse(values, PlaySettings)
    if settings.role is not None:
        player_of(prepared.game, settings.role)
    if settings.port and not settings.browser:
        raise InputError("port= goes with browser=true.")
    entrants = _entrants(settings, len(prepared.game.roles))
    named = [own.player for own in entrants if own.player]
    roster = Roster(prepared, named, settings.hints, settings.device)
    log = None if out is None else Log(str(out), roster)
    try:
        (_in_a_browser if settings.browser else _in_the_terminal)(roster, entrants, log, settings)
    finally:
        if log:
            log.flush()


def _entrants(settings: PlaySettings, players: int) -> list[Entrant]:
    """You, and then the others. A POLICY of "" is left to the strongest player that is ready."""
    others = settings.opponents or ""
    others = (others,) * (players - 1) if isinstance(others, str) else others
    if len(others) != players - 1:
        seats = counted(players - 1, "other seat")
        raise InputError(f"opponents= lists {len(others)}, and this game has {seats}.")
    if len(settings.names) > (people := 1 + others.count(HUMAN)):
        raise InputError(
            f"names= lists {len(settings.names)}, for {people} at the table. Seat more people with "
            "opponents=human, or a list such as opponents=[human,random]."
        )
    names = iter(settings.names)
    return [
        Entrant(HUMAN, next(names, ""), settings.role),
        *(Entrant(own, next(names, "") if own == HUMAN else "") for own in others),
    ]


def _filled(entrants: Sequence[Entrant], roster: Roster) -> list[Entrant]:
    return [own if own.player else own._replace(player=roster.strongest) for own in entrants]


def _in_a_browser(
    roster: Roster, entrants: list[Entrant], log: Log | None, settings: PlaySettings
) -> None:
    from ludometer.play.server import serve  # imports Flask

    names_of(_filled(entrants, roster))
    host = Host(roster, log, settings.seed)
    is_alone = all(own.player != HUMAN for own in entrants[1:])
    is_settled = (settings.opponents or settings.role) and is_alone and (settings.names or not log)
    serve(
        host, entrants, settings.port, host.deal(_filled(entrants, roster)) if is_settled else None
    )


def _in_the_terminal(
    roster: Roster, entrants: list[Entrant], log: Log | None, settings: PlaySettings
) -> None:
    entrants = _filled(entrants, roster)
    session, players = roster.deal(entrants, settings.seed)
    others = listed([*dict.fromkeys(own.player for own in entrants[1:])])
    say(str(roster.prepared.identity))
    if len(session.views) == 1:  # others must not learn a hidden role
        against = f", against {others}" if others else ""
        say(f"Your role is {session.game.roles[players[0]]}{against}.\n")
    is_finished = (terminal := Terminal(session, roster)).play()
    if is_finished and log:
        log.add(session)
        say(f"The game is in the log. To grade it: ludometer grade {quote(str(log.path))}")
    # The strongest player that is ready may be another next time.
    same = f" opponents={others}" if others and not settings.opponents else ""
    try:
        if is_finished:
            terminal.show_reviews()
    finally:
        say(f"To play this game again, add seed={session.seed}{same}.")


def main(arguments: list[str]) -> None:
    if {"-m", "--multirun"} & set(arguments):
        raise InputError("`play` plays one game at a time. Leave out -m.")
    launch("play", _job, arguments)


if __name__ == "__main__":
    sys.exit(run(main))
