"""Splitting each role's regret into parts: exactly where the oracle can, else from a sample."""

from collections.abc import Mapping
from dataclasses import asdict

import numpy as np

from ludometer.engine import Engine
from ludometer.figure import Figure, exact
from ludometer.game import player_of
from ludometer.measure.evaluator import Evaluator
from ludometer.measure.regret import kinds, slips
from ludometer.measure.regret.ledger import Ledger, listed_ledger, sampled_ledger
from ludometer.measure.regret.records import Breakdown, Part
from ludometer.policy import Policy, substitute
from ludometer.result import Result
from ludometer.scale import ROUNDING, scale_of
from ludometer.support.arrays import Ints
from ludometer.support.errors import RulesError
from ludometer.support.seeding import generator

# A sample is this share of `evaluate`'s games, within these limits, so that it adds little time.
_SHARE_OF_GAMES, _FEWEST_GAMES, _MOST_GAMES = 0.25, 20, 50_000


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
    cuts, found = kinds.phase_cuts(oracle), {}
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

    def parts(sorting: kinds.Kinds, keep_empty: bool = False) -> list[Part]:
        names, of_mistake = sorting
        return [
            Part(name, in_units(ledger.regret(rows)), ledger.frequency(rows))
            for kind, name in enumerate(names)
            if (rows := of_mistake == kind).any() or keep_empty
        ]

    total = ledger.regret(np.ones(len(ledger.costs), np.bool_))
    endless = ledger.endless > ROUNDING
    costliest, blunder = slips.costliest(ledger, engine), slips.blunder(ledger, engine)
    is_new = blunder and all(slip.position != blunder.position for slip in costliest)
    return Breakdown(
        games=ledger.sample.size if ledger.sample else None,
        total=in_units(exact(total.value + ledger.endless) if endless else total),
        endless=in_units(exact(ledger.endless)) if endless else None,
        by_phase=parts(kinds.by_phase(ledger, cuts), keep_empty=True),
        by_standing=parts(kinds.by_standing(ledger, scale)),
        by_best_move=parts(kinds.by_best_move(ledger, engine)),
        costliest=costliest,
        blunder=blunder if is_new else None,
    )
