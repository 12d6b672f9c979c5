"""Splitting each role's regret into parts: exactly where the oracle can, else from a sample."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from itertools import islice, pairwise

import numpy as np
from pydantic import TypeAdapter

from ludometer.batch import Batch
from ludometer.engine import Engine
from ludometer.envs.registry import registration
from ludometer.envs.validation.commentary import ask_each
from ludometer.figure import Figure, exact
from ludometer.game import State, describe, player_of
from ludometer.measure.evaluator import Evaluator
from ludometer.measure.matches import play_batch
from ludometer.measure.play_statistics.judging import in_words
from ludometer.measure.regret.ledger import Ledger, listed_ledger, sampled_ledger
from ludometer.measure.regret.records import Breakdown, Part, Slip
from ludometer.oracle.base import Oracle
from ludometer.policy import Policy, substitute
from ludometer.result import Result
from ludometer.scale import ROUNDING, Scale, scale_of
from ludometer.support.arrays import Floats, Ints
from ludometer.support.errors import RulesError
from ludometer.support.seeding import generator

# A sample is this share of `evaluate`'s games, within these limits, so that it adds little time.
_SHARE_OF_GAMES, _FEWEST_GAMES, _MOST_GAMES = 0.25, 20, 50_000

Kinds = tuple[list[str], Ints]

_PHASES = ("opening", "middle", "end")
_GAMES_FOR_LENGTH = 200
_STANDINGS = np.linspace(0, 1, 6)
_MOST_NAMES = 8
_STATES_PER_CALL = 2**16

_SHOWN, _CANDIDATES = 3, 50
# A slip that a sample shows less often than this may be no habit at all.
_FEWEST_SIGHTINGS = 3
# Times a game. An exact ledger holds blunders that nobody would ever see.
_RAREST_BLUNDER = 1e-4


def add_breakdowns(
    result: Result, evaluator: Evaluator, policies: Mapping[str, Policy], games: int, seed: int
) -> None:
    """Add the parts of each role's regret to a result, or a note on why a role has none.

    With hidden information, regret says little of a policy and its parts would depend on which
    equilibrium was found, so there are none.
    """
    oracle, game = evaluator.oracle, evaluator.game
    erring = [role for role in policies if result.roles[role].get("regret") != exact(0)]
    if not (oracle and game.perfect_information and erring):
        return
    games = int(np.clip(games * _SHARE_OF_GAMES, _FEWEST_GAMES, _MOST_GAMES))
    cuts, found = phase_cuts(oracle), {}
    for role in erring:
        player = player_of(game, role)
        lineup = substitute([oracle] * len(game.roles), player, policies[role])
        if evaluator.exact_oracle(lineup) and (made := oracle.move_counts(lineup, player, cuts)):
            ledger: Ledger | None = listed_ledger(oracle, made)
        else:
            rng = generator(seed, "regret", role)
            ledger = sampled_ledger(oracle, lineup, player, cuts, games, rng)
        if ledger is None:
            result.notes.append(f"{role}: the regret is not split up, as some games did not end.")
            continue
        try:
            found[role] = asdict(_sum_up(ledger, oracle.engine, cuts))
        except RulesError as error:  # in `render` or `describe`, which no other figure needs
            result.notes.append(f"{role}: the regret is not split up, because of a {error}")
    if found:
        result.update(Result.from_document({"regret_parts": found}))


def _sum_up(ledger: Ledger, engine: Engine, cuts: Ints) -> Breakdown:
    scale = scale_of(engine.game)

    def in_units(regret: Figure) -> Figure:
        return scale.figure(regret, "difference") or regret

    def parts(sorting: Kinds, keep_empty: bool = False) -> list[Part]:
        names, of_mistake = sorting
        return [
            Part(name, in_units(ledger.regret(rows)), ledger.frequency(rows))
            for kind, name in enumerate(names)
            if (rows := of_mistake == kind).any() or keep_empty
        ]

    total = ledger.regret(np.ones(len(ledger.costs), np.bool_))
    endless = ledger.endless > ROUNDING
    costliest, blunder = _costliest(ledger, engine), _blunder(ledger, engine)
    is_new = blunder and all(slip.position != blunder.position for slip in costliest)
    return Breakdown(
        games=ledger.sample.size if ledger.sample else None,
        total=in_units(exact(total.value + ledger.endless) if endless else total),
        endless=in_units(exact(ledger.endless)) if endless else None,
        by_phase=parts(by_phase(ledger, cuts), keep_empty=True),
        by_standing=parts(by_standing(ledger, scale)),
        by_best_move=parts(by_best_move(ledger, engine)),
        costliest=costliest,
        blunder=blunder if is_new else None,
    )


def phase_cuts(oracle: Oracle) -> Ints:
    """How many moves precede each later phase: thirds of a perfect game, whatever the seed."""
    length = oracle.game_length()
    if length is None:
        batch = Batch(oracle.engine, _GAMES_FOR_LENGTH, rng := np.random.default_rng(0))
        length = float(play_batch(batch, oracle, rng).lengths.mean())
    return max(round(length / len(_PHASES)), 1) * np.arange(1, len(_PHASES))


def by_phase(ledger: Ledger, cuts: Ints) -> Kinds:
    """By the number of the move, counting every player's and forced ones."""
    spans = [
        f"move {last}" if last == before + 1 else f"moves {before + 1} to {last}"
        for before, last in pairwise([0, *cuts])
    ]
    spans.append(f"from move {cuts[-1] + 1}")
    return [f"{name}, {span}" for name, span in zip(_PHASES, spans, strict=True)], ledger.phases


def by_standing(ledger: Ledger, scale: Scale) -> Kinds:
    """By what the mover could still expect with perfect play, in fifths of the range."""
    ends = [f"{scale.number(end):zg}" if scale.in_points else f"{end:.0%}" for end in _STANDINGS]
    # A value that is exactly on an edge goes above it, however it was rounded.
    fifths = _STANDINGS[1:-1].searchsorted(ledger.standings + ROUNDING, side="right")
    return [f"{low} to {high}" for low, high in pairwise(ends)], fifths[ledger.places]


def by_best_move(ledger: Ledger, engine: Engine) -> Kinds:
    """By the best action as the game describes it, the costliest kind first.

    Where there are many descriptions, those that differ only in their numbers are one kind.
    """
    names, kinds = _numbered(_best_moves(ledger, engine))
    general, merged = _numbered([re.sub(r"\d+", "#", name) for name in names])
    if len(names) > _MOST_NAMES and len(general) > 1:
        names, kinds = general, merged[kinds]
    kinds = kinds[ledger.places]
    order = np.argsort(-np.bincount(kinds, ledger.costs * ledger.rates), kind="stable")
    names = [names[kind] for kind in order]
    if len(names) > _MOST_NAMES:
        names[_MOST_NAMES - 1 :] = ["any other"]
    return names, order.argsort().clip(max=_MOST_NAMES - 1)[kinds]


def _best_moves(ledger: Ledger, engine: Engine) -> list[str]:
    def names(some: slice) -> list[str]:
        best = ledger.best[some].tolist()
        return ask_each(
            engine, ledger.codes[some], lambda row, state: describe(engine.game, state, best[row])
        )

    firsts = range(0, len(ledger.codes), _STATES_PER_CALL)
    return [name for first in firsts for name in names(slice(first, first + _STATES_PER_CALL))]


def _numbered(names: list[str]) -> Kinds:
    numbers: dict[str, int] = {}
    kinds = np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int64)
    return list(numbers), kinds


def _costliest(ledger: Ledger, engine: Engine) -> list[Slip]:
    """The slips that add most to the regret, each in a different position.

    The largest of many noisy counts are too high, so half of a sample picks and half measures.
    """
    firsts, slips = _distinct(ledger, engine)
    picking_games, rates = 0, ledger.rates
    if ledger.sample:
        picking_games = ledger.sample.size // 2
        rates = (ledger.sample.games < picking_games).astype(np.float64)
    often = np.bincount(slips, rates)
    losses = often * ledger.costs[firsts]
    eligible = np.flatnonzero(often >= (_FEWEST_SIGHTINGS if ledger.sample else 0))

    def candidates() -> Iterator[Slip]:
        # Under `max_moves`, one position is listed once for each number of moves that reaches it.
        seen = set()
        for slip in _largest(losses, eligible):
            per_game = ledger.frequency(slips == slip, picking_games)
            found = _slip(ledger, engine, firsts[slip], per_game)
            if found.position not in seen:
                seen.add(found.position)
                yield found

    return list(islice(candidates(), _SHOWN))


def _blunder(ledger: Ledger, engine: Engine) -> Slip | None:
    """The slip that costs most at one stroke, of those that are not vanishingly rare."""
    firsts, slips = _distinct(ledger, engine)
    met = np.bincount(slips, ledger.rates) >= (0 if ledger.sample else _RAREST_BLUNDER)
    worst = _largest(ledger.costs, firsts[met])
    return _slip(ledger, engine, worst[0], None) if len(worst) else None


def _distinct(ledger: Ledger, engine: Engine) -> tuple[Ints, Ints]:
    """A slip is a position and an action. Each one's first row, and each row's slip."""
    keys = ledger.places * engine.game.num_actions + ledger.actions
    _, firsts, slips = np.unique(keys, return_index=True, return_inverse=True)
    return firsts, slips


def _largest(amounts: Floats, among: Ints) -> Ints:
    return among[np.argsort(-amounts[among], kind="stable")[:_CANDIDATES]]


def _slip(ledger: Ledger, engine: Engine, row: int, per_game: Figure | None) -> Slip:
    game, place = engine.game, ledger.places[row]
    best, played = int(ledger.best[place]), int(ledger.actions[row])
    cost = exact(scale_of(game).number(ledger.costs[row], "difference"))

    def worded(_: int, state: State) -> Slip:
        _, position, right, wrong = in_words(game, state, best, played)
        pictured = not registration(game).external
        plain = TypeAdapter(type(state)).dump_python(state, mode="json") if pictured else None
        return Slip(position, plain, right, wrong, cost, per_game)

    return ask_each(engine, ledger.codes[place : place + 1], worded)[0]
