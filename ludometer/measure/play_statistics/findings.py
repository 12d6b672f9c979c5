"""Checks for flaws in a game. Each ends as found, clear, or unknown if it could not tell.

A flaw is found only if its whole interval lies past a threshold, and clear only if none of it does.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ludometer.figure import Figure
from ludometer.measure.balance.findings import dominant_options, uneven_deals
from ludometer.measure.play_statistics.records import (
    Check,
    Deal,
    Finding,
    Option,
    PlayStatistics,
    Seat,
)
from ludometer.measure.play_statistics.verdicts import (
    FEWEST_MOVES_TO_DRAG,
    TILT,
    Verdict,
    exceeds,
    gets,
    unfair_gap,
)
from ludometer.measure.play_statistics.wording import outcome_writer, percent, phrase, span
from ludometer.scale import ROUNDING, Scale
from ludometer.support.text import counted, listed, quoted

# The leader after this share of the moves must not win more often than that.
EARLY, DECIDED = 0.3, 0.9

# A value network sometimes names the wrong leader, which makes a game look this much more open.
_MISREAD = 0.1
_MANY_DRAWS, _MANY_CAPPED = 0.25, 0.05
_ACTIONS_NAMED = 5
# Players are good enough to show what is never worth taking if the range of perfect play is this
# share of the spread: 15 wins in 100.
_NEARLY_KNOWN = 0.3

_NOT_KNOWN_GOOD = "the players watched are not known to be good"
_ONE_WAY = "only one way of playing was watched, and others may differ"
_NOT_CONFIRMED = "it looked so in the games watched, but that could not be confirmed exactly"
_MAY_DIFFER = " The run is not settled, so better players may differ."


def check_for_flaws(
    play: PlayStatistics,
    scale: Scale,
    settled: bool | None,
    options: Sequence[Option] = (),
    deals: Sequence[Deal] = (),
) -> tuple[list[Check], list[Finding]]:
    """How each check that suits the game ended, and the findings. The gravest come first."""
    unfair = list(_unfair_seats(play, scale))
    verdicts = [
        *dominant_options(play, scale, options),
        *unfair,
        *uneven_deals(play, scale, deals),
        _many_capped(play),
        *_many_draws(play),
        *_decided_early(play, scale, any(verdict.present for verdict in unfair)),
        _dead_actions(play),
    ]
    ends = [(_check(verdict, play, settled), verdict.flaw) for verdict in verdicts]
    checks: dict[str, Check] = {}
    for check, _ in ends:
        # Seats are compared in groups and options by choice, and the worst speaks for all.
        checks[check.kind] = min(checks.get(check.kind, check), check, key=_gravity)
    caveat = "" if settled or play.solved else _MAY_DIFFER
    found = [flaw for check, flaw in ends if check.state == "found"]
    return list(checks.values()), [replace(flaw, detail=flaw.detail + caveat) for flaw in found]


def _gravity(check: Check) -> tuple[int, bool]:
    return ("found", "unknown", "clear").index(check.state), not check.tilt


def _check(verdict: Verdict, play: PlayStatistics, settled: bool | None) -> Check:
    kind, tilt = verdict.flaw.kind, verdict.tilt
    if not (settled or (verdict.bracketed and verdict.present is not None)):
        return Check(kind, "unknown", _ONE_WAY if play.solved else _NOT_KNOWN_GOOD, tilt)
    if verdict.present is None:
        return Check(kind, "unknown", verdict.why_unknown, tilt)
    if verdict.present and verdict.sampled and play.solved:
        return Check(kind, "unknown", _NOT_CONFIRMED, tilt)
    return Check(kind, "found") if verdict.present else Check(kind, "clear", tilt=tilt)


def _exceeds(figure: Figure, threshold: float) -> bool | None:
    return exceeds(figure.low, figure.high, threshold)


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


def _unfair_seats(play: PlayStatistics, scale: Scale) -> Iterator[Verdict]:
    gap, write = unfair_gap(play, scale), outcome_writer(scale)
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
        evidence = (
            f"{play.seats_level.capitalize()}, {quoted(top.name)} {gets(scale)} "
            f"{say(top.best, write)} and {quoted(last.name)} {say(last.best, write)}."
        )
        flaw = Finding(
            "unfair_seat",
            f"The seats are unfair: {quoted(top.name)} is ahead of {quoted(last.name)}",
            evidence + cause,
            f"Give {quoted(last.name)} something to make up for it, or have players change seats.",
        )
        yield Verdict(
            flaw,
            exceeds(least, most, gap),
            why_unknown="the seats' intervals are too wide to tell",
            tilt=f"The seats tilt. {evidence}" * (least > TILT * gap),
            bracketed=play.solved,  # a solver's range holds whatever the equilibrium
        )


def _many_capped(play: PlayStatistics) -> Verdict:
    flaw = Finding(
        "many_capped",
        "Many games do not finish",
        f"{phrase(play.capped)} of games {play.level} are still going after "
        f"{play.longest:,} moves, and count as a loss for all.",
        "Add a rule that drives the game to its end, such as a deck that runs out.",
    )
    return _share_verdict(flaw, play.capped, _MANY_CAPPED)


def _many_draws(play: PlayStatistics) -> Iterator[Verdict]:
    if draws := play.draws:
        detail = f"{phrase(draws)} of games {play.level} end with no single winner."
        flaw = Finding("many_draws", "Many games are drawn", detail, "Add a rule that breaks ties.")
        yield _share_verdict(flaw, draws, _MANY_DRAWS)


def _share_verdict(flaw: Finding, share: Figure, threshold: float) -> Verdict:
    tilt = flaw.detail * (share.low > threshold / 2)
    return Verdict(flaw, _exceeds(share, threshold), _is_sampled(share), tilt=tilt)


def _decided_early(play: PlayStatistics, scale: Scale, unfair: bool) -> Iterator[Verdict]:
    # A puzzle that the best play always solves is not decided until its last mistake is avoided.
    if not (play.contested or scale.in_points) and play.seats[0].best.value >= 1 - ROUNDING:
        return
    flaw, length = Finding("decided_early", "The game is decided early", ""), play.moves.mean
    if length.high < FEWEST_MOVES_TO_DRAG - 1e-9:
        yield Verdict(flaw, False)
        return
    if not play.suspense:
        yield Verdict(flaw, None, why_unknown="no game that was watched finished")
        return
    chances = {stage.played: stage.leader_wins for stage in play.suspense.stages}
    if unfair and chances[0].low > DECIDED:  # the seat has decided it, and that has been said
        return
    early, what = chances[EARLY], "the leader goes on to win"
    what = what if play.contested else "the likelier result comes true in"
    unseen = " The players may not know it, as they cannot see everything." * play.hidden
    detail = f"After {percent(EARLY)} of the moves, {what} {phrase(early)} of games {play.level}."
    advice = "Make late moves count for more, help whoever is behind, or end the game sooner."
    flaw = replace(flaw, detail=detail + unseen, advice=advice)
    present, tilt = _exceeds(early, DECIDED), detail * (early.low > DECIDED - _MISREAD)
    if present and length.low < FEWEST_MOVES_TO_DRAG - 1e-9:
        yield Verdict(flaw, None)
    elif present is False and not play.solved and early.high > DECIDED - _MISREAD:
        why = "it comes near, and the network may misjudge who leads"
        yield Verdict(flaw, None, why_unknown=why, tilt=tilt)
    else:
        yield Verdict(flaw, present, _is_sampled(early, length), tilt=tilt)


def _dead_actions(play: PlayStatistics) -> Verdict:
    if not (dead := [action for action in play.actions if action.dead]):
        unsure = [quoted(action.name) for action in play.actions if action.dead is None]
        why = "not every position was judged" if play.solved else "too few games were watched"
        why_unknown = f"{why} to tell for {listed(unsure, _ACTIONS_NAMED)}"
        return Verdict(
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
            "in them, the best players found hardly ever took it, and another looked better."
        )
    headline = f"{names} {verb[several]} never worth taking"
    flaw = Finding(
        "dead_action",
        headline,
        detail + "".join(outdone[:_ACTIONS_NAMED]),
        f"Strengthen or remove {names}.",
        tuple(action.name for action in dead),
    )
    widest = max(seat.best.high - seat.best.low for seat in play.seats)
    is_good = not play.solved and widest < _NEARLY_KNOWN * play.spread
    return Verdict(flaw, True, tilt=f"{play.level.capitalize()}, {headline}.", bracketed=is_good)
