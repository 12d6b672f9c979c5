"""Scoring the legal actions of one decision. Passing scores zero, and the best score is played."""

from ludometer.agents.bang import values
from ludometer.agents.bang.beliefs import ME, Mind, count_living, size_up
from ludometer.agents.bang.styles import Style
from ludometer.agents.bang.values import IMPOSSIBLE, card_value, plays_as
from ludometer.envs.bang import actions, cards, table
from ludometer.envs.bang.actions import GIVE_UP, PASS, PLAY, TAKE, USE_ABILITY
from ludometer.envs.bang.observation import (
    HALF_KIND,
    MAX_OWED,
    PENDING_KINDS,
    general_part,
    seat_part,
    unsquash,
)
from ludometer.envs.bang.seating import range_with
from ludometer.envs.bang.table import rule
from ludometer.support.arrays import Bools, Observations

# Worthwhile plays are made from the highest stage down: see more cards, prepare, then attack.
# A Duel comes before the shots, while the BANG! cards are still in hand.
_LAST, _AFTER_SHOTS, _SHOOT, _GATLING, _DUEL, _INDIANS, _ARM, _PICK, _PREPARE, _DRAW = range(10)

_REFLEXES = (table.ASK_SHOT, table.ASK_INDIANS, table.ASK_DUEL, table.ASK_RESCUE, table.ASK_LUCKY)
_PENDING_PANIC = PENDING_KINDS.index(cards.PANIC)


@rule
def _staged(m: Mind, w: Style, stage: int, gain: float) -> float:
    """A play's score: its stage first and its gain second, or below zero if it is not worth it."""
    # A card that would be discarded anyway costs less.
    gain += w.surplus_discount * (m.hand[ME] > m.life[ME])
    return stage + gain / (1 + gain) if gain > 0 else IMPOSSIBLE


@rule
def _score_weapon(m: Mind, w: Style, observation: Observations, kind: int) -> float:
    upgrade = values.upgrade_value(m, w, observation, kind)
    if upgrade <= 0:
        # Better in play than in the hand, where it would count against the limit.
        is_unarmed = values.weapon_of(observation, ME) == cards.NO_CARD
        return _staged(m, w, _LAST, 1.0) if is_unarmed else IMPOSSIBLE
    now = values.best_shot(m, observation, values.range_of(observation, ME))
    finds_better_target = values.best_shot(m, observation, range_with(kind)) > now
    return _staged(m, w, _ARM if finds_better_target else _AFTER_SHOTS, upgrade)


@rule
def _score_unaimed(m: Mind, w: Style, observation: Observations, kind: int) -> float:
    stage, gain = _PREPARE, 1.0
    if kind == cards.BEER:
        heals = seat_part(observation, ME).missing_life > 0 and m.living > 2
        # Suzy Lafayette trades a useless last card for a new one.
        refills = m.living == 2 and plays_as(observation, ME, cards.SUZY)
        gain = 1.0 if heals or refills else IMPOSSIBLE
    elif kind == cards.SALOON:
        gain = values.saloon_value(m, w, observation) - w.saloon_cost
    elif kind == cards.STAGECOACH or kind == cards.WELLS_FARGO:
        stage = _DRAW
    elif kind == cards.GENERAL_STORE:
        gain = -w.store_cost
    elif kind == cards.GATLING or kind == cards.INDIANS:
        stage = _GATLING if kind == cards.GATLING else _INDIANS
        gain = values.spray_value(m, w, observation, kind) - w.spray_cost
    elif kind == cards.DYNAMITE:
        stage = _LAST
        gain = w.dynamite_per_life * (m.life[ME] - m.life[m.sheriff]) - w.dynamite_cost
    elif kind >= cards.FIRST_WEAPON:
        return _score_weapon(m, w, observation, kind)
    return _staged(m, w, stage, gain)


@rule
def _score_aimed(m: Mind, w: Style, observation: Observations, action: int) -> float:
    aim, seat = actions.aim_and_steps(m.players, action)
    if aim == actions.AIM_JESSE:
        return float(m.hostility[seat] * (1 + w.pick_last_card / m.hand[seat]) - w.jesse_cost)
    if aim == actions.AIM_BANG or aim == actions.AIM_MISSED:
        if m.shot[seat] <= 0:
            return IMPOSSIBLE  # not even with a card to spare
        stage = _SHOOT
        gain = m.shot[seat] - (w.bang_cost if aim == actions.AIM_BANG else w.missed_cost)
        gain -= w.last_bang_cost * (values.bangs_held(m, observation) == 1)
    elif aim == actions.AIM_DUEL:
        stage, gain = _DUEL, values.duel_value(m, w, observation, seat) - w.duel_cost
    elif aim == actions.AIM_JAIL:
        stage = _AFTER_SHOTS
        gain = IMPOSSIBLE if seat == ME else m.hostility[seat] - w.jail_cost
    else:
        stage = _PICK
        gain = values.best_pick(m, w, observation, seat, aim == actions.AIM_PANIC) - w.pick_cost
        if seat == ME and not seat_part(observation, ME).dynamite:
            gain = IMPOSSIBLE
    return _staged(m, w, stage, gain)


@rule
def _score_pick(m: Mind, w: Style, observation: Observations, kind: int) -> float:
    keeps = general_part(observation).pending[_PENDING_PANIC] > 0
    for seat in range(m.players):
        if seat_part(observation, seat).is_target:
            return values.pick_value(m, w, observation, seat, kind, keeps)
    return IMPOSSIBLE


@rule
def _score_ability(m: Mind, w: Style, observation: Observations) -> float:
    general = general_part(observation)
    if general.question[table.ASK_SID]:
        return IMPOSSIBLE  # out of turn his cards may still defend him, and a rescue can follow
    if general.question[table.ASK_PLAY]:
        has_spare_cards = m.hand[ME] > m.life[ME]
        is_worth_it = has_spare_cards or m.life[ME] < w.sid_below_life
        return _staged(m, w, _LAST, 0.01) if is_worth_it else IMPOSSIBLE
    for kind in range(cards.KINDS):
        if general.in_view[kind]:
            return float(card_value(m, w, observation, kind, m.held[kind]) - w.pedro_cost)
    return IMPOSSIBLE


@rule
def _score_put_back(m: Mind, w: Style, observation: Observations, action: int) -> float:
    """Kit Carlson parts with the card that he needs least, unless a suit decides a check."""
    general, wants_omen = general_part(observation), action < GIVE_UP
    kind = action - (TAKE if wants_omen else GIVE_UP)
    first, drawn = 0, unsquash(general.in_view[kind], HALF_KIND)
    for earlier in range(kind):
        first += unsquash(general.in_view[earlier], HALF_KIND)
    omen = general.checking[first]
    for slot in range(first, first + drawn):
        if (general.checking[slot] != 0) == wants_omen:
            omen = general.checking[slot]
    cost = card_value(m, w, observation, kind, m.held[kind] + drawn - 1)
    return values.omen_value(m, observation, omen) - cost


@rule
def _score_top_discard(m: Mind, w: Style, observation: Observations, kind: int) -> float:
    """Once eliminated, leave a friendly Pedro Ramirez the best card, and a foe the worst."""
    for seat in range(m.players):
        if plays_as(observation, seat, cards.PEDRO):
            return float(-m.hostility[seat] * card_value(m, w, observation, kind, 0))
    return IMPOSSIBLE


@rule
def _score(m: Mind, w: Style, observation: Observations, action: int) -> float:
    general = general_part(observation)
    if action == PASS:
        return 0.0
    if action == USE_ABILITY:
        return _score_ability(m, w, observation)
    if action == actions.PICK_HAND:
        return _score_pick(m, w, observation, values.FROM_HAND)
    if action < TAKE:
        return _score_unaimed(m, w, observation, action - PLAY)
    if general.question[table.ASK_KIT]:
        return _score_put_back(m, w, observation, action)
    if not seat_part(observation, ME).alive:
        return _score_top_discard(m, w, observation, action - GIVE_UP)
    if action < GIVE_UP and general.question[table.ASK_PICK]:
        return _score_pick(m, w, observation, action - TAKE)
    if action < GIVE_UP:
        return card_value(m, w, observation, action - TAKE, m.held[action - TAKE])
    if action < actions.AIM:
        kind = action - GIVE_UP
        return -card_value(m, w, observation, kind, m.held[kind] - 1)
    return _score_aimed(m, w, observation, action)


@rule
def _defend(observation: Observations, mask: Bools) -> int:
    """Answer an attack or escape death whenever that is possible, by the cheapest means."""
    general = general_part(observation)
    if mask[actions.USE_BARREL]:
        return actions.USE_BARREL
    if round(general.owed * MAX_OWED) > 1 and not plays_as(observation, ME, cards.SUZY):
        cancels = unsquash(general.hand[cards.MISSED], HALF_KIND)
        cancels += unsquash(general.hand[cards.BANG], HALF_KIND) * mask[PLAY + cards.BANG]
        if cancels < 2:
            return PASS
    # Beer does nothing for the last two players, but Sid Ketchum can discard it.
    if mask[USE_ABILITY] and count_living(observation) == 2:
        return USE_ABILITY
    for action in (PLAY + cards.BANG, PLAY + cards.MISSED, PLAY + cards.BEER, USE_ABILITY):
        if mask[action]:
            return action
    return PASS


@rule
def decide(m: Mind, w: Style, observation: Observations, mask: Bools) -> int:
    question = general_part(observation).question
    for reflex in _REFLEXES:
        if question[reflex]:
            return _defend(observation, mask)

    size_up(m, w, observation)
    cancels = 2 if plays_as(observation, ME, cards.SLAB) else 1
    for seat in range(1, m.players):
        m.shot[seat] = values.shot_value(m, w, observation, seat, cancels)
    best, best_score = -1, 0.0
    for action in range(len(mask)):
        if mask[action]:
            score = _score(m, w, observation, action)
            if best < 0 or score > best_score:
                best, best_score = action, score
    return best
