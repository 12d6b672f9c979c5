"""What attacks, picks and cards are worth to the scripted player."""

from ludometer.agents.bang.beliefs import ME, Mind
from ludometer.agents.bang.styles import Style
from ludometer.envs.bang import cards
from ludometer.envs.bang.cards import BANG, MISSED
from ludometer.envs.bang.observation import HALF_KIND, MAX_DISTANCE, MAX_RANGE, seat_part, unsquash
from ludometer.envs.bang.seating import range_with
from ludometer.envs.bang.table import rule, widen
from ludometer.envs.bang.turn import DYNAMITE_DAMAGE
from ludometer.support.arrays import Observations

# Stands for a random card of the hand, where a kind in play could be picked instead.
FROM_HAND = -1
IMPOSSIBLE = -100.0

# Rough chances that an unseen card in a hand is of a kind. Players hoard Missed!.
_BANG_SHARE, _MISSED_SHARE = 0.35, 0.3
_BARREL_FAILS = 0.75
_UNSEEN_CARD = 0.8
_NEARLY_USELESS = 0.1
# Losing the Sheriff by one's own hand outweighs any gain.
_FATAL = -10.0


@rule
def plays_as(observation: Observations, seat: int, character: int) -> bool:
    return bool(seat_part(observation, seat).character[character])


@rule
def bangs_held(m: Mind, observation: Observations) -> int:
    return int(m.held[BANG] + m.held[MISSED] * plays_as(observation, ME, cards.JANET))


@rule
def range_of(observation: Observations, seat: int) -> int:
    return widen(round(seat_part(observation, seat).range * MAX_RANGE))


@rule
def distance_to(observation: Observations, seat: int) -> int:
    return widen(round(seat_part(observation, seat).distance * MAX_DISTANCE))


@rule
def _holds_at_most(m: Mind, observation: Observations, seat: int, kind: int, most: int) -> float:
    """The chance that a hand has no more than this many cards that serve as a BANG! or Missed!."""
    known = seat_part(observation, seat).known
    sure, unseen = 0, m.hand[seat]
    is_janet = plays_as(observation, seat, cards.JANET)
    for seen_kind in range(len(known)):
        count = unsquash(known[seen_kind], HALF_KIND)
        unseen -= count
        if seen_kind == kind or (is_janet and seen_kind != cards.BEER):
            sure += count
    share = _BANG_SHARE if kind == BANG else _MISSED_SHARE
    share = _BANG_SHARE + _MISSED_SHARE if is_janet else share
    # The binomial distribution, term by term.
    total, term = 0.0, (1 - share) ** unseen
    for count in range(min(most - sure, unseen) + 1):
        total += term
        term *= (unseen - count) / (count + 1) * share / (1 - share)
    return total


@rule
def wound_value(m: Mind, w: Style, observation: Observations, seat: int) -> float:
    """What it is worth that a seat, one's own included, loses a life."""
    value = m.hostility[seat] * (1 + w.weakness / max(1, m.life[seat]))
    if m.life[seat] > 1:
        feeds = plays_as(observation, seat, cards.BART) or plays_as(
            observation, seat, cards.EL_GRINGO
        )
        return float(value * (1 - w.feeds_target * feeds))
    if seat == m.sheriff and m.role != cards.OUTLAW and m.living > 2:
        return _FATAL
    spoils = w.bounty * m.chance[seat, cards.OUTLAW] - w.penalty * m.chance[seat, cards.DEPUTY]
    return float(value + w.kill * m.hostility[seat] + spoils * (seat != ME))


@rule
def _attack_value(
    m: Mind, w: Style, observation: Observations, seat: int, unanswered: float
) -> float:
    """A wound if the target has no answer, and otherwise the card that it costs them."""
    answered = (1 - unanswered) * w.forced_card * m.hostility[seat]
    return float(unanswered * wound_value(m, w, observation, seat) + answered)


@rule
def shot_value(m: Mind, w: Style, observation: Observations, seat: int, cancels: int) -> float:
    barrels = seat_part(observation, seat).barrel + plays_as(observation, seat, cards.JOURDONNAIS)
    gets_past = _BARREL_FAILS ** (
        int(barrels) * (1 + plays_as(observation, seat, cards.LUCKY_DUKE))
    )
    unanswered = _holds_at_most(m, observation, seat, MISSED, cancels - 1)
    return float(gets_past * _attack_value(m, w, observation, seat, unanswered))


@rule
def spray_value(m: Mind, w: Style, observation: Observations, kind: int) -> float:
    """Gatling or Indians!."""
    total = 0.0
    for seat in range(1, m.players):
        if m.life[seat] > 0 and kind == cards.GATLING:
            total += shot_value(m, w, observation, seat, 1)
        elif m.life[seat] > 0:
            unanswered = _holds_at_most(m, observation, seat, BANG, 0)
            total += _attack_value(m, w, observation, seat, unanswered)
    return total


@rule
def duel_value(m: Mind, w: Style, observation: Observations, seat: int) -> float:
    wins = _holds_at_most(m, observation, seat, BANG, bangs_held(m, observation))
    return wins * wound_value(m, w, observation, seat) + (1 - wins) * wound_value(
        m, w, observation, ME
    )


@rule
def saloon_value(m: Mind, w: Style, observation: Observations) -> float:
    total = 0.0
    for seat in range(m.players):
        if seat_part(observation, seat).missing_life:
            total -= m.hostility[seat] * (1 + w.weakness / m.life[seat])
    return total


@rule
def best_shot(m: Mind, observation: Observations, reach: int) -> float:
    best = 0.0
    for seat in range(1, m.players):
        if m.life[seat] > 0 and distance_to(observation, seat) <= reach:
            best = max(best, m.shot[seat])
    return best


@rule
def weapon_of(observation: Observations, seat: int) -> int:
    """The kind of a seat's weapon, or NO_CARD."""
    reach = range_of(observation, seat)
    if reach > 1 or seat_part(observation, seat).volcanic:
        return cards.FIRST_WEAPON + reach - 1
    return cards.NO_CARD


@rule
def _weapon_value(m: Mind, w: Style, observation: Observations, kind: int) -> float:
    shots = 1.0
    if kind == cards.VOLCANIC and not plays_as(observation, ME, cards.WILLY):
        shots += w.rapid_fire * (0.5 + bangs_held(m, observation))
    useful_range = min(range_with(kind), m.living // 2 + 1)
    return float(shots * best_shot(m, observation, range_with(kind)) + w.per_range * useful_range)


@rule
def upgrade_value(m: Mind, w: Style, observation: Observations, kind: int) -> float:
    """How much better this weapon is than the one in play."""
    current = weapon_of(observation, ME)
    return _weapon_value(m, w, observation, kind) - _weapon_value(m, w, observation, current)


@rule
def has_item(observation: Observations, seat: int, kind: int) -> bool:
    """Whether a seat has a blue card of this kind in play."""
    seen = seat_part(observation, seat)
    flags = (seen.barrel, seen.mustang, seen.scope, seen.dynamite)
    if kind < cards.FIRST_WEAPON:
        return bool(flags[kind - cards.FIRST_BLUE])
    return bool(seen.jail if kind == cards.JAIL else weapon_of(observation, seat) == kind)


@rule
def _blue_card_value(m: Mind, w: Style, observation: Observations, kind: int) -> float:
    if kind == cards.DYNAMITE or has_item(observation, ME, kind):
        return _NEARLY_USELESS
    if kind < cards.FIRST_WEAPON:
        return float(w.keep_scope if kind == cards.SCOPE else w.keep_defence)
    upgrade = upgrade_value(m, w, observation, kind)
    return float(w.keep_weapon + upgrade if upgrade > 0 else _NEARLY_USELESS)


@rule
def card_value(m: Mind, w: Style, observation: Observations, kind: int, others: int) -> float:
    """What a card is worth in hand, beside this many others of its kind."""
    if kind >= cards.FIRST_AIMED:
        value = (w.keep_jail, w.keep_pick, w.keep_pick, w.keep_duel)[kind - cards.FIRST_AIMED]
    elif kind >= cards.FIRST_BLUE:
        value = _blue_card_value(m, w, observation, kind)
    elif kind == cards.BEER and m.living == 2:
        value = 0.0
    elif kind <= cards.SALOON:
        value = (w.keep_bang, w.keep_missed, w.keep_beer, w.keep_saloon)[kind]
    elif kind == cards.GENERAL_STORE:
        value = _UNSEEN_CARD
    else:
        value = w.keep_spray if kind >= cards.GATLING else w.keep_draw
    return float(value + w.per_duplicate * others)


@rule
def omen_value(m: Mind, observation: Observations, omen: float) -> float:
    """What it is worth that the next player's first check flips a card with this OMEN."""
    seat = 1
    while m.life[seat] <= 0:
        seat += 1
    if seat_part(observation, seat).dynamite:
        return float(m.hostility[seat] * DYNAMITE_DAMAGE * (omen < 0))
    return float(-m.hostility[seat] * seat_part(observation, seat).jail * (omen > 0))


@rule
def _loss(m: Mind, w: Style, observation: Observations, seat: int, kind: int) -> float:
    """How much a seat loses with one of its cards."""
    if kind == FROM_HAND:
        return float(w.pick_hand + w.pick_last_card / m.hand[seat])
    if kind == cards.BARREL:
        return float(w.pick_barrel)
    if kind == cards.MUSTANG:
        exposes = distance_to(observation, seat) == range_of(observation, ME) + 1
        return float(w.pick_mustang + w.pick_into_range * exposes)
    if kind == cards.JAIL or kind == cards.DYNAMITE:
        return float(w.pick_jail if kind == cards.JAIL else w.pick_dynamite)
    if kind == cards.VOLCANIC:
        return float(w.pick_volcanic)
    from_afar = seat_part(observation, seat).threatens and distance_to(observation, seat) > 1
    return float(w.pick_weapon + w.pick_disarms * bool(from_afar))


@rule
def pick_value(
    m: Mind, w: Style, observation: Observations, seat: int, kind: int, keeps: bool
) -> float:
    """Panic! (which keeps the card) or Cat Balou, on a kind in play or FROM_HAND."""
    value = m.hostility[seat] * _loss(m, w, observation, seat, kind)
    if seat == m.sheriff and value < 0:
        return IMPOSSIBLE  # his allies do not rob him, however good the loot
    if keeps and kind == FROM_HAND:
        value += w.loot * _UNSEEN_CARD
    elif keeps:
        value += w.loot * card_value(m, w, observation, kind, m.held[kind])
    return float(value)


@rule
def best_pick(m: Mind, w: Style, observation: Observations, seat: int, keeps: bool) -> float:
    best = IMPOSSIBLE
    if seat != ME and m.hand[seat]:
        best = pick_value(m, w, observation, seat, FROM_HAND, keeps)
    for kind in range(cards.FIRST_BLUE, cards.LAST_BLUE + 1):
        if has_item(observation, seat, kind):
            best = max(best, pick_value(m, w, observation, seat, kind, keeps))
    return best
