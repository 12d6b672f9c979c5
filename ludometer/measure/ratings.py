"""Bradley-Terry ratings on the Elo scale, by maximum likelihood."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import NegativeCycleError, connected_components, johnson

from ludometer.figure import Figure, normal
from ludometer.measure.logits import ELO_PER_LOGIT, expit
from ludometer.measure.newton import maximise
from ludometer.support.arrays import Floats, Ints, numbered
from ludometer.support.errors import InputError
from ludometer.support.terminal import counting_steps
from ludometer.support.text import listed

MEAN_RATING = 1500
MAX_PLAYERS = 3000


class Match(NamedTuple):
    """Games between two players. For a first-mover term, `player_a` moved first in all of them."""

    player_a: str
    player_b: str
    wins_a: float
    wins_b: float
    draws: float = 0
    order_known: bool = True
    # How much each of these games counts in the fit: see `pair_weights`.
    weight: float = 1


def pair_weights(players: Ints, *, winner_only: bool) -> Floats:
    """What each pair from a game of this many players is worth, in games of two.

    A player's results against the others in one game go together. Among equals, these weights make
    the information equal the variance of the score, so that the intervals are not too narrow.
    """
    return 2 / players if winner_only else 3 / (players + 1)


@dataclass(frozen=True)
class Ratings:
    """Ratings, best first within each group. Only players of one group can be compared."""

    ratings: dict[str, Figure]
    groups: list[list[str]]
    first_mover: Figure | None
    notes: list[str]
    # Of the ratings in alphabetical order, in Elo squared.
    covariance: Floats

    def difference(self, player: str, other: str) -> Figure | None:
        """How far `player` is above `other`, or `None` if no games link them."""
        if not any(player in group and other in group for group in self.groups):
            return None
        contrast = np.array([(name == player) - (name == other) for name in sorted(self.ratings)])
        gap = self.ratings[player].value - self.ratings[other].value
        return normal(gap, np.sqrt(contrast @ self.covariance @ contrast), "fitted")


@dataclass(frozen=True)
class _Pairings:
    """Each distinct pairing with the points that each side took. A draw is half a point."""

    players: int
    a: Ints
    b: Ints
    # 1 where `a` is known to have moved first, else 0.
    first: Ints
    points_a: Floats
    points_b: Floats

    @property
    def games(self) -> Floats:
        return self.points_a + self.points_b

    def with_draws(self, draws: Floats) -> "_Pairings":
        return replace(self, points_a=self.points_a + draws / 2, points_b=self.points_b + draws / 2)

    def results(self) -> tuple[Ints, Ints, Ints]:
        """Who took points from whom, and whether moving first (1), second (−1) or unknown (0)."""
        scored = np.concatenate([self.points_a, self.points_b]) > 0
        takers, givers = np.concatenate([self.a, self.b]), np.concatenate([self.b, self.a])
        return takers[scored], givers[scored], np.concatenate([self.first, -self.first])[scored]

    def components(self, connection: str) -> Ints:
        """A label per player: "weak" joins those who met, "strong" those who beat each other."""
        takers, givers, _ = self.results()
        graph = csr_array((np.ones(len(takers)), (takers, givers)), shape=(self.players,) * 2)
        return np.asarray(connected_components(graph, connection=connection)[1], np.int64)

    def design(self, first_mover: bool) -> csr_array:
        """The matrix that turns strengths, and then the first-mover term, into `a`'s log-odds."""
        rows, ones = np.arange(len(self.a)), np.ones(len(self.a))
        columns = np.concatenate([self.a, self.b, np.full(len(rows), self.players)])
        matrix = csr_array((np.concatenate([ones, -ones, self.first]), (np.tile(rows, 3), columns)))
        return matrix[:, : self.players + first_mover]


def fit_ratings(matches: Iterable[Match], *, first_mover: bool = False) -> Ratings:
    """Rate everyone who played a game, each linked group centred on 1500."""
    names, pairings, notes = _tally(matches)
    groups = pairings.components("weak")
    pairings = _bound_ratings(pairings, names, notes)
    # Only differences count, so a penalty on each group's sum centres it at no cost.
    centring = (groups[:, None] == groups) / np.bincount(groups)[groups]
    if first_mover and not _separates_first_mover(pairings, centring):
        first_mover = False
        notes.append(
            "These games cannot tell moving first from being stronger, so there is no first-mover "
            "term. It needs players who have met in both orders."
        )
    if first_mover:
        pairings = _bound_first_mover(pairings, notes)

    logits, covariance = _estimate(pairings, np.pad(centring, (0, int(first_mover))))
    elo, covariance = logits * ELO_PER_LOGIT, covariance * ELO_PER_LOGIT**2
    errors = np.sqrt(covariance.diagonal())
    # Rounded, so that players who tie stay in alphabetical order.
    best_first = np.argsort(-elo[: len(names)].round(3), kind="stable")
    members = sorted(
        (best_first[groups[best_first] == label] for label in np.unique(groups)),
        key=lambda group: -len(group),
    )
    named = [[names[player] for player in group] for group in members]
    if len(named) > 1:
        notes.append(
            f"No games link these {len(named)} groups, so a rating in one says nothing about "
            f"another: {listed([f'({listed(group)})' for group in named])}."
        )
    return Ratings(
        {
            names[player]: normal(MEAN_RATING + elo[player], errors[player], "fitted")
            for player in map(int, np.concatenate(members))
        },
        named,
        normal(elo[-1], errors[-1], "fitted") if first_mover else None,
        notes,
        covariance[: len(names), : len(names)],
    )


def _tally(matches: Iterable[Match]) -> tuple[list[str], _Pairings, list[str]]:
    matches = list(matches)
    a, b = [match.player_a for match in matches], [match.player_b for match in matches]
    wins_a, wins_b, draws, known, weight = (
        np.array([match[at] for match in matches], np.float64) for at in range(2, 7)
    )
    mentioned = sorted({*a, *b})
    index = {name: place for place, name in enumerate(mentioned)}
    sides = np.array([[index[name] for name in side] for side in (a, b)], np.int64)
    results = np.stack([wins_a, wins_b, draws])
    sound = (sides[0] != sides[1]) & (np.isfinite(results) & (results >= 0)).all(axis=0)
    for at in np.flatnonzero(~sound):
        raise InputError(f"{a[at]} against {b[at]} needs two players, and results of 0 or more.")
    played = results.any(axis=0)
    active = np.unique(sides[:, played])
    names = [mentioned[at] for at in active]
    if not names:
        raise InputError("there are no games to rate: every result is 0, or missing.")
    if len(names) > MAX_PLAYERS:
        raise InputError(
            f"{len(names):,} players is above the limit of {MAX_PLAYERS:,}. Rate fewer."
        )
    keys = np.vstack([active.searchsorted(sides[:, played]), known[played].astype(np.int64)])
    pairing = numbered(*keys)
    distinct = keys[:, np.unique(pairing, return_index=True)[1]]
    points = [np.bincount(pairing, ((w + draws / 2) * weight)[played]) for w in (wins_a, wins_b)]
    idle = sorted(set(mentioned) - set(names))
    notes = [f"Not rated, having played no games: {listed(idle)}."] if idle else []
    return names, _Pairings(len(names), *distinct, *points), notes


def _bound_ratings(pairings: _Pairings, names: list[str], notes: list[str]) -> _Pairings:
    """Add a draw where one set of players never lost to another, whose gap would be infinite."""
    tiers = pairings.components("strong")
    tier_a, tier_b = tiers[pairings.a], tiers[pairings.b]
    one_sided = pairings.games * (tier_a != tier_b)
    if not one_sided.any():
        return pairings
    totals = np.bincount(np.concatenate([tier_a, tier_b]), np.tile(one_sided, 2))
    fewer = np.minimum(totals[tier_a], totals[tier_b])
    draws = np.divide(one_sided, fewer, out=np.zeros(len(fewer)), where=one_sided > 0)

    takers, givers, _ = pairings.results()
    across = tiers[takers] != tiers[givers]
    above, below = set(tiers[takers[across]]), set(tiers[givers[across]])
    findings = []
    for word, chosen in (("Unbeaten", above - below), ("Winless", below - above)):
        sets = sorted([names[player] for player in np.flatnonzero(tiers == t)] for t in chosen)
        labels = [s[0] if len(s) == 1 else f"({listed(s)}, but for each other)" for s in sets]
        findings.append(f"{word}: {listed(labels)}.")
    notes.append(
        f"{' '.join(findings)} Such results put no limit on a gap, so one imagined draw is shared "
        "among them to keep the ratings finite. The true gaps may be far larger."
    )
    return pairings.with_draws(draws)


def _separates_first_mover(pairings: _Pairings, centring: Floats) -> bool:
    """Whether no choice of strengths can stand in for the first-mover term."""
    strengths = pairings.design(first_mover=False)
    stand_in = np.linalg.solve(strengths.T @ strengths + centring, strengths.T @ pairings.first)
    return not np.allclose(strengths @ stand_in, pairings.first, atol=1e-6)


def _bound_first_mover(pairings: _Pairings, notes: list[str]) -> _Pairings:
    """Add a draw if an infinite first-mover term would fit best.

    The term is finite just when some cycle of wins was mostly won moving second, and another
    mostly moving first.
    """
    takers, givers, order = pairings.results()
    if all(_has_negative_cycle(takers, givers, sign * order, pairings.players) for sign in (1, -1)):
        return pairings
    notes.append(
        "These results put no limit on the first-mover term, so one imagined draw is shared among "
        "all the games to keep it finite. The true term may be far larger."
    )
    return pairings.with_draws(pairings.games / pairings.games.sum())


def _has_negative_cycle(tails: Ints, heads: Ints, weights: Ints, size: int) -> bool:
    lightest_first = np.argsort(weights)
    _, firsts = np.unique((tails * size + heads)[lightest_first], return_index=True)
    edges = lightest_first[firsts]
    ends = tails[edges].astype(np.int32), heads[edges].astype(np.int32)
    try:
        johnson(csr_array((weights[edges].astype(float), ends), shape=(size, size)), indices=0)
    except NegativeCycleError:
        return True
    return False


def _estimate(pairings: _Pairings, centring: Floats) -> tuple[Floats, Floats]:
    """The log-odds parameters and their covariance."""
    design = pairings.design(first_mover=len(centring) > pairings.players)

    def log_likelihood(parameters: Floats) -> float:
        odds = design @ parameters
        misses = pairings.points_a @ np.logaddexp(0, -odds) + pairings.points_b @ np.logaddexp(
            0, odds
        )
        return float(-misses - parameters @ centring @ parameters / 2)

    def derivatives(parameters: Floats) -> tuple[Floats, Floats]:
        odds = design @ parameters
        wins, loses = expit(odds), expit(-odds)
        surprise = pairings.points_a * loses - pairings.points_b * wins
        information = design.T @ (design * (pairings.games * wins * loses)[:, None])
        return design.T @ surprise - centring @ parameters, information + centring

    with counting_steps("Fitting the ratings") as on_step:
        start = np.zeros(len(centring))
        best = maximise(log_likelihood, derivatives, start, tolerance=1e-14, on_step=on_step)
    if not best.converged:
        raise InputError("the ratings did not settle. Check the file for an enormous count.")
    return best.point, np.linalg.inv(best.information) - centring
