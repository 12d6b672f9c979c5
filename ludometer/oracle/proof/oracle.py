"""The oracle of a proven game. It searches for each answer, with the table that the proof left."""

import numpy as np

from ludometer.batch import Batch
from ludometer.engine import Engine
from ludometer.envs.engines.limits import UnprovenError
from ludometer.game import player_of, role_names
from ludometer.oracle.base import Floor, Oracle
from ludometer.oracle.proof.prover import Prover, Sides
from ludometer.playout import following, play_out
from ludometer.policy import Decisions, afterstates, codes_in, combine, random_policy, uniform
from ludometer.scale import magnitude, scale_of
from ludometer.support.arrays import Codes, Floats
from ludometer.support.seeding import generator

# The floor's games double until a share of the effort is spent, as other figures will ask for as
# many. The first of them may overrun it.
_FEWEST_GAMES, _MOST_GAMES, _SHARE, _OVERRUN = 128, 2**14, 0.25, 2

_PROVEN = (
    "Optimal play is proven by a search, which does not list the game's states. So `random` is "
    "sampled, and endings that the search did not need are taken to add up as the others do."
)


class ProofOracle(Oracle):
    """Raises `UnprovenError` unless `effort` proves the start, and then plays some games."""

    searches = True

    def __init__(self, engine: Engine, sides: Sides, effort: float) -> None:
        super().__init__(engine, scale_of(engine.game).rounding, 0, (_PROVEN,))
        self._prover = prover = Prover(engine, sides, effort)
        prover.limit = effort
        self.optimal()
        prover.limit = _OVERRUN * effort
        self._floors = self._sample_floors()
        prover.limit = None

    @property
    def steps(self) -> int:
        return self._prover.steps

    def values(self, codes: Codes) -> Floats:
        return self._prover.sides.outcomes(self._prover.values(codes))

    def tie_margin(self, best: Floats) -> Floats:
        margin: Floats = self.tolerance * magnitude(best)
        return margin

    def __call__(self, decisions: Decisions) -> Floats:
        """It asks only whether each action keeps the value, and not how much a mistake loses."""
        values = self._prover.values(codes_in(self.engine, decisions))
        rows, actions, after = afterstates(self.engine, decisions)
        seeks, margins = self._prover.sides.signs[decisions.players] > 0, self.tie_margin(values)
        targets = np.where(seeks, values - margins, np.nextafter(values + margins, 2))[rows]
        keeps = np.zeros_like(decisions.masks)
        keeps[rows, actions] = (self._prover.bounds(after, targets)[0] >= targets) == seeks[rows]
        return uniform(keeps)

    def floor(self, player: int) -> Floor:
        if self.optimal()[player] == 0:
            return Floor(0, 0)
        game = self.engine.game
        outcomes = self._floors[player_of(game, game.roles[player])]
        return Floor(float(outcomes.mean()), None, outcomes=outcomes)

    def _sample_floors(self) -> dict[int, Floats]:
        """The outcomes of a random player in each role, in `affordable_games` games."""
        game, prover = self.engine.game, self._prover
        floors = {player_of(game, role): np.empty(0) for role in role_names(game)}
        played, rng = 0, generator(0, "floor")
        while not played or (played < _MOST_GAMES and prover.spent < _SHARE * prover.effort):
            games = played or _FEWEST_GAMES
            try:
                more = {player: self._at_random(player, games, rng) for player in floors}
            except UnprovenError as error:
                if played and error.proven:
                    break
                raise
            floors = {player: np.append(own, more[player]) for player, own in floors.items()}
            played += games
        self.affordable_games = played
        return floors

    def _at_random(self, player: int, games: int, rng: np.random.Generator) -> Floats:
        batch, seats = Batch(self.engine, games, rng), range(len(self.engine.game.roles))
        lineup = [random_policy if seat == player else self for seat in seats]
        play_out(batch, following(combine(lineup), batch, rng))
        return batch.scaled_outcomes(np.arange(games))[:, player]
