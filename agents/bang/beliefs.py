"""Reading an observation: who is probably who, and so how hostile to be to each seat."""

import math
from typing import Any

from ludometer.agents.bang.styles import Style
from ludometer.envs.bang import cards
from ludometer.envs.bang.cards import DEPUTY, MAX_PLAYERS, OUTLAW, RENEGADE, ROLES, SHERIFF
from ludometer.envs.bang.observation import (
    HALF_HAND,
    HALF_KIND,
    HALF_TALLY,
    MAX_IN_ROLE,
    general_part,
    pair_part,
    seat_part,
    unsquash,
)
from ludometer.envs.bang.table import record, rule
from ludometer.support.arrays import Observations

# A record of dtype MIND.
Mind = Any

# Working notes for one decision. Seats are steps clockwise from the player's own.
ME = 0
MIND = record(
    ("players", "i8"),
    ("role", "i8"),
    ("sheriff", "i8"),
    ("living", "i8"),
    ("living_in_role", "i8", (ROLES,)),
    ("held", "i8", (cards.KINDS,)),
    ("life", "i8", (MAX_PLAYERS,)),
    ("hand", "i8", (MAX_PLAYERS,)),
    ("is_hidden", "i8", (MAX_PLAYERS,)),
    ("suspicion", "f8", (MAX_PLAYERS,)),
    ("chance", "f8", (MAX_PLAYERS, ROLES)),
    ("hostility", "f8", (MAX_PLAYERS,)),  # negative for a friend
    ("shot", "f8", (MAX_PLAYERS,)),  # what a BANG! at this seat would be worth
)

_BALANCING_ROUNDS = 4
# No record makes a role certain: anyone may bluff.
_MAX_LOG_ODDS = 6.0
# Until the Outlaws are gone, the Sheriff's death loses the game for everyone else.
_LEAST_LOYALTY = -0.1
_TYPICAL_LIFE = 3


@rule
def own_role(observation: Observations) -> int:
    for role in range(ROLES):
        if seat_part(observation, ME).role[role]:
            return role
    return SHERIFF


@rule
def count_living(observation: Observations) -> int:
    total = 0
    for share in general_part(observation).living:
        total += round(share * MAX_IN_ROLE)
    return total


@rule
def _read_counts(m: Mind, observation: Observations) -> None:
    general = general_part(observation)
    m.role, m.living = own_role(observation), count_living(observation)
    for role in range(ROLES):
        m.living_in_role[role] = round(general.living[role] * MAX_IN_ROLE)
    for kind in range(cards.KINDS):
        m.held[kind] = unsquash(general.hand[kind], HALF_KIND)
    for seat in range(m.players):
        seen = seat_part(observation, seat)
        m.life[seat] = round(seen.life * cards.MAX_LIFE)
        m.hand[seat] = unsquash(seen.hand, HALF_HAND)
        m.is_hidden[seat] = seat != ME and seen.alive > seen.role[SHERIFF]
        if seen.role[SHERIFF]:
            m.sheriff = seat


@rule
def _balance(m: Mind, is_alive: bool) -> None:
    """Scale the hidden seats' chances until each role's add up to the number still unplaced."""
    for _ in range(_BALANCING_ROUNDS):
        for role in range(DEPUTY, ROLES):
            total = 0.0
            for seat in range(m.players):
                total += m.chance[seat, role] * m.is_hidden[seat]
            unplaced = m.living_in_role[role] - (is_alive and role == m.role)
            scale = unplaced / total if total else 0.0
            for seat in range(m.players):
                if m.is_hidden[seat]:
                    m.chance[seat, role] *= scale
        for seat in range(m.players):
            total = m.chance[seat, DEPUTY] + m.chance[seat, OUTLAW] + m.chance[seat, RENEGADE]
            if m.is_hidden[seat]:
                for role in range(DEPUTY, ROLES):
                    m.chance[seat, role] /= total


@rule
def _infer_roles(m: Mind, w: Style, observation: Observations) -> None:
    for seat in range(m.players):
        for role in range(ROLES):
            m.chance[seat, role] = seat_part(observation, seat).role[role]
        if m.is_hidden[seat]:
            log_odds = min(_MAX_LOG_ODDS, max(-_MAX_LOG_ODDS, m.suspicion[seat]))
            m.chance[seat, DEPUTY] = 1
            m.chance[seat, OUTLAW] = math.exp(log_odds)
            m.chance[seat, RENEGADE] = math.exp(w.renegade_likeness * log_odds)
    _balance(m, seat_part(observation, ME).alive > 0)


@rule
def _deduce(m: Mind, w: Style, observation: Observations) -> None:
    """Evaluator each seat by how it treats the Sheriff, then by how it treats those so judged."""
    for seat in range(m.players):
        seen = seat_part(observation, seat)
        m.suspicion[seat] = (
            w.harmed_sheriff * unsquash(seen.harmed_sheriff, HALF_TALLY)
            + w.helped_sheriff * unsquash(seen.helped_sheriff, HALF_TALLY)
            + w.spared_sheriff * unsquash(seen.spared, HALF_TALLY)
            + w.avenged_sheriff * unsquash(seen.avenged, HALF_TALLY)
        )
    _infer_roles(m, w, observation)
    for seat in range(m.players):
        for other in range(m.players):
            deeds = pair_part(observation, m.players, seat, other)
            lawful = m.chance[other, DEPUTY] - m.chance[other, OUTLAW]
            m.suspicion[seat] += w.feud * HALF_TALLY * (deeds.harmed - deeds.helped) * lawful
    _infer_roles(m, w, observation)


@rule
def _law_lead(m: Mind) -> float:
    """The expected life on the Law's side less the Outlaws', in typical players."""
    lead = 0.0
    for seat in range(m.players):
        side = m.chance[seat, SHERIFF] + m.chance[seat, DEPUTY] - m.chance[seat, OUTLAW]
        lead += side * m.life[seat]
    return lead / _TYPICAL_LIFE


@rule
def _take_sides(m: Mind, w: Style, observation: Observations) -> None:
    sheriff_health = w.per_sheriff_life * (m.life[m.sheriff] - _TYPICAL_LIFE)
    lead = _law_lead(m)
    to_outlaw = w.to_outlaw + w.outlaw_per_lead * lead
    if m.living_in_role[OUTLAW]:
        to_sheriff = w.to_sheriff + sheriff_health
        to_sheriff = to_sheriff if m.role == OUTLAW else min(to_sheriff, _LEAST_LOYALTY)
        to_deputy = w.to_deputy + w.deputy_per_lead * lead
        to_renegade = w.to_renegade + w.renegade_per_lead * lead
        if m.role == RENEGADE and m.living_in_role[OUTLAW] > 1:
            # He sides with the Law until one Outlaw is left, and then with whoever is behind.
            to_deputy, to_outlaw = _LEAST_LOYALTY, w.early_to_outlaw
    else:
        to_sheriff = w.late_to_sheriff + sheriff_health
        to_deputy, to_renegade = w.late_to_deputy, w.late_to_renegade

    m.hostility[ME] = -w.own_life
    for seat in range(1, m.players):
        if not seat_part(observation, seat).alive:
            m.hostility[seat] = 0
        elif m.living == 2 and seat_part(observation, ME).alive:
            m.hostility[seat] = 1
        elif seat == m.sheriff:
            m.hostility[seat] = to_sheriff
        else:
            m.hostility[seat] = (
                m.chance[seat, DEPUTY] * to_deputy
                + m.chance[seat, OUTLAW] * to_outlaw
                + m.chance[seat, RENEGADE] * to_renegade
                + w.grudge * pair_part(observation, m.players, seat, ME).harmed
                + w.threat * seat_part(observation, seat).threatens
            )


@rule
def size_up(m: Mind, w: Style, observation: Observations) -> None:
    """Fill in the notes, all but `shot`."""
    _read_counts(m, observation)
    _deduce(m, w, observation)
    _take_sides(m, w, observation)
