"""The checks on options and deals: is one option too strong, and does the deal pick the winner?"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from scipy.special import ndtri

from ludometer.figure import Figure
from ludometer.measure.play_statistics.records import Deal, Finding, Option, PlayStatistics
from ludometer.measure.play_statistics.verdicts import (
    FEWEST_MOVES_TO_DRAG,
    TILT,
    Verdict,
    even_share,
    exceeds,
    gets,
    unfair_gap,
)
from ludometer.measure.play_statistics.wording import loss, outcome_writer, phrase
from ludometer.scale import ROUNDING, Scale
from ludometer.support.text import quoted

# With fewer options, one of them is often the only way to make progress.
FEWEST_OPTIONS = 4
# A dominant option's ban costs this much of an even share, and this many times any other's.
_COSTLY, _TIMES = 0.5, 2
# One that is half as costly is said in words, if it is this many times any other's.
_STANDS_OUT = 1.25
# A player who is left with this much of an even share has as good as lost.
_HOPELESS = 0.02


def dominant_options(
    play: PlayStatistics, scale: Scale, options: Sequence[Option]
) -> Iterator[Verdict]:
    """A verdict for each choice that has enough options."""
    choices: dict[str, list[Option]] = defaultdict(list)
    for option in options:
        choices[option.choice].append(option)
    even = even_share(play, scale)
    if not (play.contested or scale.in_points):
        even = min(even, play.seats[0].best.value) or even
    for own in choices.values():
        if len(own) >= FEWEST_OPTIONS:
            ranked = sorted(own, key=lambda option: -option.ban_cost.value)
            ranked[:2] = sorted(ranked[:2], key=lambda one: -(one.alone or one.ban_cost).value)
            yield _dominance(ranked, play, scale, even)


def _dominance(ranked: list[Option], play: PlayStatistics, scale: Scale, even: float) -> Verdict:
    top, second = ranked[:2]
    costs, costly = [option.ban_cost for option in ranked], _COSTLY * even

    def dwarfs(cost: float, other: float) -> bool:
        sizes: list[Callable[[float], float]] = [float]
        sizes += [] if scale.in_points else [lambda own: _handicap(own, even)]
        return any(size(cost) + ROUNDING >= _TIMES * size(other) for size in sizes)

    lows = sorted((cost.low for cost in costs), reverse=True)
    may_be = any(
        exceeds(cost.high, cost.high, costly) and dwarfs(cost.high, lows[cost.low == lows[0]])
        for cost in costs
    )
    surely = (
        exceeds(costs[0].low, costs[0].high, costly)
        and dwarfs(costs[0].value, costs[1].value)
        and costs[0].low > max(cost.high for cost in costs[1:])
    )
    name, other = quoted(top.option), quoted(second.option)
    evidence = (
        f"{play.level.capitalize()}, a player who alone may not take {name} loses "
        f"{loss(top.ban_cost, scale)}. The costliest other ban, of {other}, loses "
        f"{loss(second.ban_cost, scale)}.{tried_apart(top, second, scale)}"
    )
    tilt = f"{name} matters most" * (costs[0].value > _STANDS_OUT * costs[1].value)
    if costs[1].value > costly and not scale.in_points:
        tilt = f"{name} and {other} both matter greatly"
    if (own := top.alone) and (rivals := second.alone):
        may_be |= dwarfs(own.high, rivals.low)
        surely = surely or (
            min(costs[0].low, own.low) > max(costly, rivals.high, *(c.high for c in costs[2:]))
            and dwarfs(own.value, rivals.value)
        )
    flaw = Finding(
        "dominant_option",
        f"{name} is too strong",
        evidence,
        f"Weaken {name}, make it dearer or rarer, or give players another way to win.",
        (top.action,),
    )
    leans = bool(tilt) and costs[0].low > costly / 2
    figures = (figure for one in ranked for figure in (one.ban_cost, one.alone) if figure)
    is_exact = all(figure.low == figure.high for figure in figures)
    return Verdict(
        flaw,
        True if surely else None if may_be and not is_exact else False,
        why_unknown=f"the ban costs of {quoted(top.choice)} are too uncertain to tell",
        tilt=f"In {quoted(top.choice)}, {tilt}. {evidence}" * leans,
        bracketed=bool(surely) or play.solved,
    )


def tried_apart(one: Option, other: Option, scale: Scale) -> str:
    """A sentence to follow the ban costs of two options, if each was tried without the other."""
    if not (one.alone and other.alone):
        return ""
    first, second = quoted(one.option), quoted(other.option)
    is_screened = "sampled" in (one.alone.method, other.alone.method)
    return (
        f" If nobody may take {second}, a ban on {first} costs {loss(one.alone, scale)}. If nobody "
        f"may take {first}, a ban on {second} costs {loss(other.alone, scale)}."
        + " Those two are for players who have not adapted, and may change if they do."
        * is_screened
    )


def _handicap(cost: float, even: float) -> float:
    """A loss of wins as a normal margin, since no ban can cost more wins than a player has."""
    return float(ndtri(even) - ndtri(min(max(even - cost, _HOPELESS * even), even)))


def uneven_deals(play: PlayStatistics, scale: Scale, deals: Sequence[Deal]) -> Iterator[Verdict]:
    """One verdict, worded for the most uneven event, if the game has a deal to check."""
    # In a short game such as a hand of poker, the luck of the cards is the game.
    is_short = play.moves.mean.high < FEWEST_MOVES_TO_DRAG
    events: dict[str, list[Deal]] = defaultdict(list)
    for deal in deals:
        if not (deal.first_turn or (is_short and deal.routine)):
            events[deal.event].append(deal)
    # With no choice to make, there is nothing but luck for a deal to spoil.
    if not (events and play.choices.mean.high):
        return
    gap, write = unfair_gap(play, scale), outcome_writer(scale)
    gaps = {event: _gap([deal.result for deal in own]) for event, own in events.items()}
    widest = max(gaps, key=lambda event: gaps[event][0])
    least, most = gaps[widest][0], max(high for _, high in gaps.values())
    best = max(events[widest], key=lambda deal: deal.result.low)
    worst = min(events[widest], key=lambda deal: deal.result.high)
    high, low = quoted(best.outcome), quoted(worst.outcome)
    evidence = (
        f"{play.level.capitalize()}, where {quoted(widest)} gives {high}, {quoted(best.seat)} "
        f"{gets(scale)} {phrase(best.result, write)}, and where it gives {low}, "
        f"{phrase(worst.result, write)}."
    )
    flaw = Finding(
        "uneven_deal",
        f"The deal is uneven: {high} is far better than {low}",
        evidence + " Other ways to play well may differ." * (play.solved and not play.perfect),
        f"Bring {high} and {low} closer, or let players choose or bid for them.",
        tuple(event for event, (own, _) in gaps.items() if exceeds(own, own, gap)),
    )
    present = exceeds(least, most, gap)
    yield Verdict(
        flaw,
        present,
        why_unknown="the results of the deals are too uncertain to tell",
        tilt=f"The deal tilts the game. {evidence}" * (least > TILT * gap),
        bracketed=bool(present),
    )


def _gap(results: list[Figure]) -> tuple[float, float]:
    """The least and the most by which the best and the worst of some results may differ."""
    least = max(one.low for one in results) - min(one.high for one in results)
    return least, max(one.high - two.low for one in results for two in results if one is not two)
