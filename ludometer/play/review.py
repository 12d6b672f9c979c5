"""Hints during a game and its review afterwards, in words. The figures are `measure/luck.py`'s."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Final, NamedTuple

import numpy as np

from ludometer.measure import luck
from ludometer.oracle.base import Oracle
from ludometer.play.roster import Adviser, Roster
from ludometer.play.session import Session
from ludometer.policy import (
    Decisions,
    choose,
    codes_in,
    has_choice,
    on_forced,
    probabilities,
    samples,
)
from ludometer.scale import scale_of
from ludometer.support.arrays import Floats
from ludometer.support.errors import InputError
from ludometer.support.seeding import generator

_MOVES_SHOWN: Final = 3
# A smaller loss would be printed as 0.0.
_SMALLEST_ERROR_SHOWN: Final = 0.0005
# CFR leaves a trace of every move, and a share this small would be printed as 0%.
_LARGEST_SHARE_OMITTED: Final = 0.005
# A trained player is said to shun a move that it makes less often than this.
_SHUNNED: Final = 0.1
_POSITIONS_PLAYED_OUT: Final = 30
_FEWEST_PLAYOUTS, _MOST_PLAYOUTS = 20, 200
# In all of a review's playouts, by whether the rules are compiled.
_MOVES_PLAYED_OUT: Final = {True: 300_000, False: 20_000}


class Hint(NamedTuple):
    words: str
    is_advised: bool


class Point(NamedTuple):
    """The person's share after so many steps, and what led there from the point before."""

    steps: int
    share: float
    cause: str = ""
    interval: tuple[float, float] | None = None


class Mistake(NamedTuple):
    """`cost` is empty where only a trained player's preference is known."""

    steps: int
    played: str
    better: str
    cost: str


@dataclass
class Review:
    """`title` says what the points and the split measure, and `remark` what is not known."""

    title: str = ""
    remark: str = ""
    points: list[Point] = field(default_factory=list)
    split: luck.Split | None = None
    mistakes_title: str = "Your costliest moves"
    mistakes: list[Mistake] = field(default_factory=list)

    @property
    def span(self) -> tuple[float, float]:
        """The lowest and highest shares on the chart."""
        shares = [share for own in self.points for share in own.interval or [own.share]]
        return (min(shares), max(shares)) if len({*shares}) > 1 else (0, 1)


def hints(session: Session, roster: Roster) -> dict[int, Hint]:
    """For each action of the person who is asked. Empty if nobody can advise."""
    try:
        if oracle := roster.oracle:
            return _exact_hints(oracle, session.replayed(oracle.engine)[1])
        return _advice(roster.adviser, session, roster) if roster.adviser else {}
    except InputError as error:
        if session.game.perfect_information:
            raise
        raise InputError("there is no hint here, for a reason that may quote a secret.") from error


def _advice(adviser: Adviser, session: Session, roster: Roster) -> dict[int, Hint]:
    decision = session.decision
    if on_forced(adviser.policy):
        # It has a memory, so it starts afresh and is shown all that the person was asked.
        moves, decision = session.replayed(roster.prepared.engine)
        for move in _choices(moves, session.mover, with_forced=True).values():
            _preferences(adviser, move.decision)
    shares = _preferences(adviser, decision)
    return {
        action: Hint(f"{adviser.name} plays this {share:.0%} of the time", share == shares.max())
        if share < 1
        else Hint(f"{adviser.name} plays this", True)
        for action, share in enumerate(shares.tolist())
        if share > _LARGEST_SHARE_OMITTED
    }


def _exact_hints(oracle: Oracle, decision: Decisions) -> dict[int, Hint]:
    values, shares = oracle.action_values(decision)[0], oracle(decision)[0]
    scale, advice = scale_of(oracle.engine.game), "  best"
    verb = "expects" if scale.in_points else "wins"
    if not oracle.engine.game.perfect_information:
        advice = "  play {:.0%} of the time"
        shares = shares * (shares > min(_LARGEST_SHARE_OMITTED, shares.max() / 2))
    return {
        action: Hint(
            f"{verb} {scale.show(values[action], decimals=2):>6}"
            + (advice.format(shares[action]) if shares[action] else ""),
            bool(shares[action]),
        )
        for action in np.flatnonzero(decision.masks[0]).tolist()
    }


def _preferences(adviser: Adviser, decision: Decisions) -> Floats:
    shares = np.zeros(decision.masks.shape[1])
    if samples(adviser.policy):
        # It must not draw from the game's own generator, or a hint would change the dice.
        shares[choose(adviser.policy, decision, generator(0, "play", "advice"))] = 1
    else:
        shares[:] = probabilities(adviser.policy, decision)[0]
    return shares


def review(session: Session, person: int, roster: Roster) -> Review:
    """Of a finished game. With hidden information it rests on what the person knew, and no more."""
    if not roster.hints:
        return Review(remark="There is none, as hints=false.")
    if oracle := roster.oracle:
        return _exact_review(session, person, oracle)
    found = Review(remark="Telling luck from errors takes an exact solution, and none is at hand.")
    if adviser := roster.adviser:
        found.mistakes_title = f"Moves that {adviser.name} would have played otherwise"
        shunned, moves = [], session.replayed(roster.prepared.engine)[0]
        for steps, move in _choices(moves, person, bool(on_forced(adviser.policy))).items():
            shares = _preferences(adviser, move.decision)
            if shares[move.action] < _SHUNNED * shares.max():
                mistake = _mistake(session, steps, int(shares.argmax()), "")
                shunned.append((shares[move.action] - shares.max(), mistake))
        found.mistakes = [mistake for _, mistake in sorted(shunned)[:_MOVES_SHOWN]]
    return found


def _exact_review(session: Session, person: int, oracle: Oracle) -> Review:
    scale, moves = scale_of(session.game), session.replayed(oracle.engine)[0]
    found, costs = Review(f"{_measure(session)}, given perfect play from then on"), []
    for steps, move in _choices(moves, person).items():
        best, chosen, action = luck.judge(oracle, move)
        found.points += [Point(steps, best), Point(steps + 1, chosen, "errors")]
        if best - chosen >= _SMALLEST_ERROR_SHOWN:
            cost = scale.show(best - chosen, "difference")
            costs.append((chosen - best, _mistake(session, steps, action, cost)))
    found.mistakes = [mistake for _, mistake in sorted(costs)[:_MOVES_SHOWN]]
    if session.game.perfect_information:
        found.split = luck.split_game(oracle, [*moves.values()], session.shares)
        found.points = [Point(0, found.split.start[person])]
        for steps, move in moves.items():
            before, after = luck.values_around(oracle, move)[:, person]
            found.points += [Point(steps, before, "luck"), Point(steps + 1, after, "errors")]
    else:
        found.title += " and only what you knew"
        found.remark = "With hidden information, luck cannot be told from the others' play."
    found.points.append(
        Point(len(session.steps), session.shares[person], "luck" if found.split else "")
    )
    return found


def add_playouts(reviews: Mapping[int, Review], session: Session, roster: Roster) -> None:
    """Chart the people's chances in a game that has no oracle, by playing on from its positions."""
    engine, rng = roster.prepared.engine, generator(session.seed, "play", "review")
    moves = [*session.replayed(engine)[0].items()]
    if not (moves and roster.hints) or any(found.points for found in reviews.values()):
        return
    made = np.arange(0, len(moves), len(moves) // _POSITIONS_PLAYED_OUT + 1)
    affordable = _MOVES_PLAYED_OUT[engine.compiled] // int((len(moves) - made).sum())
    games = min(max(round(affordable, -1), _FEWEST_PLAYOUTS), _MOST_PLAYOUTS)
    starts = np.concatenate([codes_in(engine, moves[at][1].decision) for at in made.repeat(games)])
    starts = session.views[min(reviews)].reshuffled(engine, starts, rng)
    name, policy = roster.stand_in
    chances = luck.played_out(policy, engine, starts, made, games, rng)
    method = f"Each point is from {games} games, with its 95% interval."
    if not session.game.perfect_information:
        method += " This is hindsight: they start from the true position, secrets included."
    for person, found in reviews.items():
        found.title = f"{_measure(session)}, if {name} played every seat from then on"
        found.remark = f"{method} {found.remark}"
        for at, shares in zip(made, chances, strict=True):
            if shares:
                own = shares[person]
                found.points.append(Point(moves[at][0], own.value, interval=(own.low, own.high)))
        found.points.append(Point(len(session.steps), session.shares[person]))


def account(session: Session, person: int, split: luck.Split) -> list[tuple[str, Floats]]:
    """The changes that lead from `split.start` to its outcome, each by its name."""
    owners = [f"{plate.label}'s" for plate in session.plates]
    if len(session.views) == 1:
        owners[person] = "your"
    return [
        (f"{owner} {cause}", changes[player])
        for player, owner in enumerate(owners)
        for cause, changes in (("luck", split.luck), ("errors", split.errors))
    ]


def _measure(session: Session) -> str:
    return "Expected outcome" if scale_of(session.game).in_points else "Chance of winning"


def _choices(
    moves: dict[int, luck.Move], person: int, with_forced: bool = False
) -> dict[int, luck.Move]:
    return {
        steps: move
        for steps, move in moves.items()
        if move.player == person and (with_forced or has_choice(move.decision.masks)[0])
    }


def _mistake(session: Session, steps: int, better: int, cost: str) -> Mistake:
    step = session.steps[steps]
    played, other = (session.views[step.mover].words(step.before, a) for a in (step.move, better))
    return Mistake(steps, played, other, cost)
