"""Likely flaws in a game. Each is raised only if its whole interval lies past a threshold."""

from collections import Counter
from collections.abc import Iterator

from ludometer.measure.play_statistics.records import Action, Finding, PlayStatistics, Seat
from ludometer.measure.play_statistics.wording import outcome_writer, percent, phrase
from ludometer.scale import Scale
from ludometer.text import listed, quoted

# As a share of an even chance, or of the spread of points. In a duel this is 60% against 40%.
_UNFAIR_GAP = 0.4
_RARELY_RIGHT = 0.03
_EARLY, _DECIDED = 0.3, 0.9
# Nobody sits through the rest of a shorter game.
_FEWEST_MOVES_TO_DRAG = 8
_MANY_DRAWS, _MANY_CAPPED = 0.25, 0.05
_ACTIONS_NAMED = 5


def find_flaws(play: PlayStatistics, scale: Scale, settled: bool) -> list[Finding]:
    """The findings, gravest first."""
    unfair = list(_unfair_seats(play, scale))
    return [
        *unfair,
        *_many_capped(play),
        *_many_draws(play),
        *_decided_early(play, bool(unfair)),
        # Players who have more to learn may simply not have found an action's use.
        *(_dead_actions(play) if settled else ()),
    ]


def peers(seats: list[Seat]) -> list[list[Seat]]:
    """The groups of seats that should do equally well.

    Where teams or roles differ in size, as a sheriff's and the outlaws' do, they are unequal by
    design, and only seats of one role are compared.
    """
    sides, roles = Counter(seat.side for seat in seats), Counter(seat.role for seat in seats)
    if len(set(sides.values())) == len(set(roles.values())) == 1:
        return [seats]
    return [[seat for seat in seats if seat.role == role] for role in roles]


def _unfair_seats(play: PlayStatistics, scale: Scale) -> Iterator[Finding]:
    sides, write = len({seat.side for seat in play.seats}), outcome_writer(scale)
    gap = _UNFAIR_GAP * (play.spread if scale.in_points else 1 / sides)
    for seats in peers(play.seats):
        top, last = max(seats, key=lambda s: s.best.low), min(seats, key=lambda s: s.best.high)
        if top.best.low - last.best.high <= gap or top.side == last.side:
            continue
        verb = "averages" if scale.in_points else "wins"
        cause = ""
        if top.random.low - last.random.high > gap:
            cause = " Random players show it too, so even beginners will feel it."
        elif top.random.high - last.random.low < gap / 2:
            cause = " It shows less between random players, so a first playtest may miss it."
        yield Finding(
            "unfair_seat",
            f"The seats are unfair: {quoted(top.name)} is ahead of {quoted(last.name)}",
            f"{play.level.capitalize()}, {quoted(top.name)} {verb} {phrase(top.best, write)} "
            f"and {quoted(last.name)} {phrase(last.best, write)}.{cause}",
        )


def _many_capped(play: PlayStatistics) -> Iterator[Finding]:
    if play.capped.low > _MANY_CAPPED:
        yield Finding(
            "many_capped",
            "Many games do not finish",
            f"{phrase(play.capped)} of games {play.level} are still going after "
            f"{play.longest:,} moves, and count as a loss for all.",
        )


def _many_draws(play: PlayStatistics) -> Iterator[Finding]:
    if play.draws and play.draws.low > _MANY_DRAWS:
        detail = f"{phrase(play.draws)} of games {play.level} end with no single winner."
        yield Finding("many_draws", "Many games are drawn", detail)


def _decided_early(play: PlayStatistics, unfair: bool) -> Iterator[Finding]:
    if not play.suspense or play.moves.mean.low < _FEWEST_MOVES_TO_DRAG:
        return
    chances = {stage.played: stage.leader_wins for stage in play.suspense.stages}
    # If the seat has decided it, that has been said.
    if chances[_EARLY].low > _DECIDED and not (unfair and chances[0].low > _DECIDED):
        what = (
            "the leader goes on to win" if play.contested else "the likelier result comes true in"
        )
        unseen = " The players may not know it, as they cannot see everything." * play.hidden
        yield Finding(
            "decided_early",
            "The game is decided early",
            f"After {percent(_EARLY)} of the moves, {what} {phrase(chances[_EARLY])} of games "
            f"{play.level}.{unseen}",
        )


def is_dead(action: Action, solved: bool) -> bool:
    """An oracle needs one position to prove an action's worth. A fitted guide errs now and then."""
    right = action.right
    return right is not None and right.high < _RARELY_RIGHT and not (solved and right.value)


def _dead_actions(play: PlayStatistics) -> Iterator[Finding]:
    if not (dead := [action for action in play.actions if is_dead(action, play.solved)]):
        return
    names = listed([quoted(action.name) for action in dead], _ACTIONS_NAMED)
    verb = ("is", "are") if play.solved else ("looks", "look")
    games = f"{'at least ' * (len(dead) > 1)}{min(action.judged for action in dead):,} games"
    outdone = [
        f" {quoted(one.better)} was never worse than {quoted(one.name)}, and sometimes better."
        for one in dead
        if one.better is not None
    ]
    evidence = (
        f"another action was always {'at least as good' if outdone else 'better'}, whether play "
        "had been perfect or random"
        if play.solved
        else "the best players found hardly ever took it, and it looked clearly worse than another"
    )
    yield Finding(
        "dead_action",
        f"{names} {verb[len(dead) > 1]} never worth taking",
        f"{'Each' if len(dead) > 1 else 'It'} was on offer in {games}. Wherever the choice "
        f"mattered in them, {evidence}.{''.join(outdone[:_ACTIONS_NAMED])}",
    )
