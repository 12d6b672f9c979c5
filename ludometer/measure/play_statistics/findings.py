"""Checks for flaws in a game. Each ends as found, clear, or unknown if it could not tell.

A flaw is found only if its whole interval lies past a threshold, and clear only if none of it does.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ludometer.figure import Figure
from ludometer.measure.play_statistics.records import Check, Finding, PlayStatistics, Seat
from ludometer.measure.play_statistics.wording import outcome_writer, percent, phrase, span
from ludometer.scale import ROUNDING, Scale
from ludometer.support.text import counted, listed, quoted

# The leader after this share of the moves must not win more often than that.
EARLY, DECIDED = 0.3, 0.9

# As a share of an even chance, or of the spread of points. In a duel this is 60% against 40%.
_UNFAIR_GAP = 0.4
# A value network sometimes names the wrong leader, which makes a game look this much more open.
_MISREAD = 0.1
# Nobody sits through the rest of a shorter game.
_FEWEST_MOVES_TO_DRAG = 8
_MANY_DRAWS, _MANY_CAPPED = 0.25, 0.05
_ACTIONS_NAMED = 5

_TOO_CLOSE = "too few games were watched to tell"
_NOT_KNOWN_GOOD = "the players watched are not known to be good"
_ONE_WAY = "only one way of playing was watched, and others may differ"
_NOT_CONFIRMED = "it looked so in the games watched, but that could not be confirmed exactly"


class _Verdict(NamedTuple):
    """What the figures show: `present` is None if they allow both. `sampled` ones prove nothing."""

    flaw: Finding
    present: bool | None
    sampled: bool = False
    why_unknown: str = _TOO_CLOSE


def check_for_flaws(
    play: PlayStatistics, scale: Scale, settled: bool | None
) -> tuple[list[Check], list[Finding]]:
    """How each check that suits the game ended, and the findings. The gravest come first."""
    unfair = list(_unfair_seats(play, scale))
    verdicts = [
        *unfair,
        _many_capped(play),
        *_many_draws(play),
        *_decided_early(play, scale, any(verdict.present for verdict in unfair)),
        _dead_actions(play),
    ]
    ends = [(_check(verdict, play, settled), verdict.flaw) for verdict in verdicts]
    checks: dict[str, Check] = {}
    for check, _ in ends:
        # Seats are compared in groups, and the worst group speaks for all.
        checks[check.kind] = min(checks.get(check.kind, check), check, key=_gravity)
    return list(checks.values()), [flaw for check, flaw in ends if check.state == "found"]


def _gravity(check: Check) -> int:
    return ("found", "unknown", "clear").index(check.state)


def _check(verdict: _Verdict, play: PlayStatistics, settled: bool | None) -> Check:
    kind = verdict.flaw.kind
    # A solver's range for a seat holds whatever the equilibrium.
    if not (settled or (play.solved and kind == "unfair_seat" and verdict.present is not None)):
        return Check(kind, "unknown", _ONE_WAY if play.solved else _NOT_KNOWN_GOOD)
    if verdict.present is None:
        return Check(kind, "unknown", verdict.why_unknown)
    if verdict.present and verdict.sampled and play.solved:
        return Check(kind, "unknown", _NOT_CONFIRMED)
    return Check(kind, "found" if verdict.present else "clear")


def _exceeds(figure: Figure, threshold: float) -> bool | None:
    threshold += ROUNDING
    return None if figure.low <= threshold < figure.high else figure.low > threshold


def _is_sampled(*figures: Figure) -> bool:
    return any(figure.method == "sampled" for figure in figures)


def peers(seats: list[Seat]) -> list[list[Seat]]:
    """The groups of seats that should do equally well.

    Where teams or roles differ in size, as a sheriff's and the outlaws' do, they are unequal by
    design, and only seats of one role are compared.
    """
    sides, roles = Counter(seat.side for seat in seats), Counter(seat.role for seat in seats)
    if len(set(sides.values())) == len(set(roles.values())) == 1:
        return [seats]
    return [[seat for seat in seats if seat.role == role] for role in roles]


def _unfair_seats(play: PlayStatistics, scale: Scale) -> Iterator[_Verdict]:
    sides, write = len({seat.side for seat in play.seats}), outcome_writer(scale)
    gap = _UNFAIR_GAP * (play.spread if scale.in_points else 1 / sides) * (1 + 1e-9)
    for seats in peers(play.seats):
        if not (pairs := [(one, two) for one in seats for two in seats if one.side != two.side]):
            continue
        top, last = max(pairs, key=lambda pair: pair[0].best.low - pair[1].best.high)
        least = top.best.low - last.best.high
        most = max(one.best.high - two.best.low for one, two in pairs)
        cause = ""
        if top.random.low - last.random.high > gap:
            cause = " Random players show it too, so even beginners will feel it."
        elif top.random.high - last.random.low < gap / 2:
            cause = " It shows less between random players, so a first playtest may miss it."
        say = span if play.solved and not play.perfect else phrase
        flaw = Finding(
            "unfair_seat",
            f"The seats are unfair: {quoted(top.name)} is ahead of {quoted(last.name)}",
            f"{play.seats_level.capitalize()}, {quoted(top.name)} "
            f"{'averages' if scale.in_points else 'wins'} {say(top.best, write)} "
            f"and {quoted(last.name)} {say(last.best, write)}.{cause}",
        )
        present = None if least <= gap < most else least > gap
        yield _Verdict(flaw, present, why_unknown="the seats' intervals are too wide to tell")


def _many_capped(play: PlayStatistics) -> _Verdict:
    flaw = Finding(
        "many_capped",
        "Many games do not finish",
        f"{phrase(play.capped)} of games {play.level} are still going after "
        f"{play.longest:,} moves, and count as a loss for all.",
    )
    return _Verdict(flaw, _exceeds(play.capped, _MANY_CAPPED), _is_sampled(play.capped))


def _many_draws(play: PlayStatistics) -> Iterator[_Verdict]:
    if draws := play.draws:
        detail = f"{phrase(draws)} of games {play.level} end with no single winner."
        flaw = Finding("many_draws", "Many games are drawn", detail)
        yield _Verdict(flaw, _exceeds(draws, _MANY_DRAWS), _is_sampled(draws))


def _decided_early(play: PlayStatistics, scale: Scale, unfair: bool) -> Iterator[_Verdict]:
    # A puzzle that the best play always solves is not decided until its last mistake is avoided.
    if not (play.contested or scale.in_points) and play.seats[0].best.value >= 1 - ROUNDING:
        return
    flaw, length = Finding("decided_early", "The game is decided early", ""), play.moves.mean
    if length.high < _FEWEST_MOVES_TO_DRAG - 1e-9:
        yield _Verdict(flaw, False)
        return
    if not play.suspense:
        yield _Verdict(flaw, None, why_unknown="no game that was watched finished")
        return
    chances = {stage.played: stage.leader_wins for stage in play.suspense.stages}
    if unfair and chances[0].low > DECIDED:  # the seat has decided it, and that has been said
        return
    early, what = chances[EARLY], "the leader goes on to win"
    what = what if play.contested else "the likelier result comes true in"
    unseen = " The players may not know it, as they cannot see everything." * play.hidden
    detail = f"After {percent(EARLY)} of the moves, {what} {phrase(early)} of games {play.level}."
    flaw, present = Finding(flaw.kind, flaw.headline, detail + unseen), _exceeds(early, DECIDED)
    if present and length.low < _FEWEST_MOVES_TO_DRAG - 1e-9:
        yield _Verdict(flaw, None)
    elif present is False and not play.solved and early.high > DECIDED - _MISREAD:
        yield _Verdict(
            flaw, None, why_unknown="it comes near, and the network may misjudge who leads"
        )
    else:
        yield _Verdict(flaw, present, _is_sampled(early, length))


def _dead_actions(play: PlayStatistics) -> _Verdict:
    if not (dead := [action for action in play.actions if action.dead]):
        unsure = [quoted(action.name) for action in play.actions if action.dead is None]
        why = "not every position was judged" if play.solved else "too few games were watched"
        why_unknown = f"{why} to tell for {listed(unsure, _ACTIONS_NAMED)}"
        return _Verdict(
            Finding("dead_action", "", ""), None if unsure else False, why_unknown=why_unknown
        )
    several = len(dead) > 1
    names = listed([quoted(action.name) for action in dead], _ACTIONS_NAMED)
    verb = ("is", "are") if play.solved else ("looks", "look")
    outdone = [
        f" {quoted(one.better)} is never worse than {quoted(one.name)}, and sometimes better."
        for one in dead
        if one.better is not None
    ]
    if play.solved:
        detail = (
            f"In every position of the game where {'one of them' if several else 'it'} is on offer "
            f"and the choice matters, another is {'at least as good' if outdone else 'better'}."
        )
    else:
        games = "at least " * several + counted(min(action.judged for action in dead), "game")
        detail = (
            f"{'Each' if several else 'It'} was on offer in {games}. Wherever the choice mattered "
            "in them, the best players found hardly ever took it, and it looked clearly worse than "
            "another."
        )
    headline = f"{names} {verb[several]} never worth taking"
    return _Verdict(
        Finding("dead_action", headline, detail + "".join(outdone[:_ACTIONS_NAMED])), True
    )
