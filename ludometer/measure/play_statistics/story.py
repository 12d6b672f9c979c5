"""One sample game, told move by move, with what each player could expect after each."""

from dataclasses import dataclass, replace

import numpy as np

from ludometer.batch import Batch
from ludometer.envs.engines.loop import draw_chance
from ludometer.game import CHANCE, OVER, Game, State, describe, render
from ludometer.measure.play_statistics.records import PlayStatistics
from ludometer.measure.play_statistics.watching import ValueFunction
from ludometer.policy import Policy, choose, codes_in, has_choice
from ludometer.scale import scale_of
from ludometer.support.seeding import generator

_TRIES, _MOST_MOVES, _MOST_EVENTS, _LONGEST_POSITION = 5, 600, 60, 2000
_TURNING_POINTS = 3
# As a share of the spread of outcomes. In a duel this is 10 percentage points.
_LEAST_SWING = 0.2
_GAME = np.zeros(1, np.int64)


@dataclass(frozen=True)
class Step:
    """A `seat`'s move, and the chance `events` after it. The first step has only the deal's.

    `outlook` is each seat's expected result afterwards. A `turning_point` has the `position` that
    it led to, if the game can draw one.
    """

    seat: str | None
    move: str | None
    forced: bool
    events: list[str]
    outlook: list[float]
    turning_point: bool = False
    position: str | None = None


@dataclass(frozen=True)
class Story:
    """The last outlook of a `finished` game is its outcome."""

    steps: list[Step]
    finished: bool


def tell_a_game(values: ValueFunction, policy: Policy, play: PlayStatistics, seed: int) -> Story:
    """Of a few games, one of about the usual length, and of those the one that turns most."""

    def merit(story: Story) -> tuple[bool, int]:
        is_usual = 0.75 * play.moves.mean.value <= len(story.steps) - 1 <= play.moves.usual[1]
        return is_usual, len(_turning_points(story, play))

    tries = int(np.clip(_MOST_MOVES // max(play.moves.mean.value, 1), 1, _TRIES))
    games = (_play(values, policy, play, seed, attempt) for attempt in range(tries))
    story, states = max(games, key=lambda game: merit(game[0]))
    steps, game = list(story.steps), values.engine.game
    for at in _turning_points(story, play):
        steps[at] = replace(steps[at], turning_point=True, position=_position(game, states[at]))
    return replace(story, steps=steps)


def _play(
    values: ValueFunction, policy: Policy, play: PlayStatistics, seed: int, attempt: int
) -> tuple[Story, list[State]]:
    """A batch plays chance unseen, so the same dice are rolled again by the rules, to tell them."""
    engine, game, rng = values.engine, values.engine.game, generator(seed, "story", attempt)
    dice, same_dice = (generator(seed, "story's dice", attempt) for _ in range(2))
    batch = Batch(engine, 1, dice, min(play.longest, _MOST_MOVES))
    steps = [
        Step(None, None, True, _events(game, game.start(), same_dice), _outlook(values, batch))
    ]
    states = [batch.state(0)]
    while batch.movers[0] != OVER:
        seat, forced = play.seats[batch.movers[0]].name, not has_choice(batch.masks)[0]
        action = int(choose(policy, batch.decisions(_GAME), rng)[0])
        batch.step(_GAME, [action])
        events = _events(game, game.step(states[-1], action), same_dice)
        move = describe(game, states[-1], action)
        steps.append(Step(seat, move, forced, events, _outlook(values, batch)))
        states.append(batch.state(0))
    if batch.stopped[0]:
        return Story(steps[:-1], finished=False), states
    return Story(steps, finished=True), states


def _events(game: Game, state: State, dice: np.random.Generator) -> list[str]:
    events = []
    while game.mover(state) == CHANCE:
        move = draw_chance(game, state, dice)
        try:
            events.append(describe(game, state, move))
        except Exception:  # noqa: BLE001  # a game's `describe` may know its actions alone
            events.append(f"chance move {move}")
        state = game.step(state, move)
    return events[:_MOST_EVENTS] + ["and so on"] * (len(events) > _MOST_EVENTS)


def _outlook(values: ValueFunction, batch: Batch) -> list[float]:
    if batch.movers[0] == OVER:
        return list(batch.outcomes(_GAME)[0].tolist())
    shares = values.values(codes_in(values.engine, batch.decisions(_GAME)))[0].clip(0, 1)
    return [round(scale_of(values.engine.game).number(share), 9) for share in shares.tolist()]


def _turning_points(story: Story, play: PlayStatistics) -> list[int]:
    """The largest swings. A network's last one is mostly its own error, and so is left out."""
    start = [seat.best.value for seat in play.seats] if play.solved else story.steps[0].outlook
    outlooks = np.array([start, *(step.outlook for step in story.steps)])
    swings = np.abs(np.diff(outlooks, axis=0)).max(axis=1)
    if story.finished and not play.solved:
        swings[-1] = 0
    largest = np.argsort(-swings, kind="stable")[:_TURNING_POINTS].tolist()
    return [at for at in largest if swings[at] > _LEAST_SWING * play.spread]


def _position(game: Game, state: State) -> str | None:
    if not hasattr(game, "render") or (mover := game.mover(state)) == OVER:
        return None
    return render(game, state, mover)[:_LONGEST_POSITION]
