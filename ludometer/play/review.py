"""Hints during a game and its review afterwards, in words. The figures are `measure/luck.py`'s."""

from dataclasses import dataclass, field
from typing import Final, NamedTuple

import numpy as np

from ludometer.measure import luck
from ludometer.oracle.base import Oracle
from ludometer.play.roster import Adviser, Roster
from ludometer.play.session import Session
from ludometer.policy import Decisions, choose, has_choice, probabilities, random_policy, samples
from ludometer.scale import scale_of
from ludometer.support.arrays import Floats
from ludometer.support.seeding import generator

_MOVES_SHOWN: Final = 3
# A smaller loss would be printed as 0.0.
_SMALLEST_ERROR_SHOWN: Final = 0.0005
# CFR leaves a trace of every move, and a share this small would be printed as 0%.
_LARGEST_SHARE_OMITTED: Final = 0.005
# A trained player is said to shun a move that it makes less often than this.
_SHUNNED: Final = 0.1
_POSITIONS_PLAYED_OUT: Final = 30
_PLAYOUTS, _PLAYOUTS_IN_PYTHON = 200, 20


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


def hints(session: Session, roster: Roster) -> dict[int, Hint]:
    """For each action of the person who is asked. Empty if nobody can advise."""
    if oracle := roster.oracle:
        return _exact_hints(oracle, session.replayed(oracle.engine)[1])
    if not (adviser := roster.adviser):
        return {}
    shares = _preferences(adviser, session.decision)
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
    if oracle := roster.oracle:
        return _exact_review(session, person, oracle)
    found = Review(remark="Telling luck from errors takes an exact solution, and none is at hand.")
    if adviser := roster.adviser:
        found.mistakes_title = f"Moves that {adviser.name} would have played otherwise"
        shunned = []
        for steps, move in _choices(session.replayed(roster.prepared.engine)[0], person).items():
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


def with_playouts(found: Review, session: Session, person: int, roster: Roster) -> Review:
    """Chart a game that has no oracle by playing on from its positions, if none is secret."""
    if found.points or not (roster.hints and session.game.perfect_information):
        return found
    engine, name, policy = roster.prepared.engine, "random", random_policy
    if roster.adviser and not samples(roster.adviser.policy):
        name, policy = roster.adviser  # type: ignore[assignment]
    games = _PLAYOUTS if engine.compiled else _PLAYOUTS_IN_PYTHON
    moves, rng = [*session.replayed(engine)[0].items()], generator(session.seed, "play", "review")
    for made in range(0, len(moves), len(moves) // _POSITIONS_PLAYED_OUT + 1):
        steps, move = moves[made]
        share = luck.played_out(policy, engine, move, made, games, rng)[person]
        found.points.append(Point(steps, share.value, interval=(share.low, share.high)))
    found.points.append(Point(len(session.steps), session.shares[person]))
    found.title = f"{_measure(session)}, if {name} played every seat from then on"
    found.remark = f"Each point is from {games} games, with its 95% interval. {found.remark}"
    return found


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


def _choices(moves: dict[int, luck.Move], person: int) -> dict[int, luck.Move]:
    return {
        steps: move
        for steps, move in moves.items()
        if move.player == person and has_choice(move.decision.masks)[0]
    }


def _mistake(session: Session, steps: int, better: int, cost: str) -> Mistake:
    step = session.steps[steps]
    played, other = (session.views[step.mover].words(step.before, a) for a in (step.move, better))
    return Mistake(steps, played, other, cost)
