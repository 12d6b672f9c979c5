"""What positions are worth under good play, by a network fitted to games of that play."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import mse_loss

from ludometer.agents.policies.architecture import every_view
from ludometer.agents.policies.network import forward, mlp
from ludometer.batch import Batch
from ludometer.engine import Engine
from ludometer.envs.engines.chance import tally
from ludometer.envs.engines.compiled import compiler
from ludometer.game import OVER
from ludometer.playout import turns
from ludometer.policy import Decisions, Policy, afterstates, choose, codes_in, with_noise
from ludometer.support.arrays import Codes, Floats, Ints, Observations
from ludometer.support.settings import Settings, Share

_GAMES_AT_ONCE = 256


class ValueSettings(Settings):
    """conf/estimate/hidden.yaml says what each one means."""

    moves: int
    noise: Share
    hidden: tuple[int, ...]
    td_lambda: Share
    epochs: int
    batch_size: int
    lr: float
    draws: int


class ValueNetwork:
    """Stands in for an oracle's values. It sees every player's observation, as a spectator does.

    It is for measuring and describing play. No policy that is measured ever consults it.
    """

    def __init__(self, engine: Engine, settings: ValueSettings, rng: np.random.Generator) -> None:
        self.engine, self._settings = engine, settings
        players = len(engine.game.roles)
        self._width = players * (engine.observation_size + 1)
        torch.manual_seed(int(rng.integers(2**62)))
        self.network = mlp([self._width, *settings.hidden, players])

    def values(self, codes: Codes) -> Floats:
        """States × players, for states in which a player is to move or the game is over."""
        values, live = self.engine.outcomes(codes), self.engine.movers(codes) != OVER
        values[live] = forward(self.network, every_view(self.engine, codes[live])).clip(0, 1)
        return values

    def action_values(self, decisions: Decisions) -> Floats:
        """The mover's value after each action, over a few draws of chance; -inf where illegal."""
        rows, actions, after = afterstates(self.engine, decisions)
        drawn = tally(self.engine, after, self._settings.draws, np.random.default_rng(0))
        means = drawn.average(self.values(drawn.codes))
        values = np.full(decisions.masks.shape, -np.inf)
        values[rows, actions] = means[np.arange(len(rows)), decisions.players[rows]]
        return values

    def fit(self, policy: Policy, moves: int, rng: np.random.Generator) -> None:
        """Learn from λ-returns, over about this many moves of the policy against itself."""
        settings = self._settings
        seen, following, results = self._watch(with_noise(policy, settings.noise), moves, rng)
        # It learns in standard units, since real differences may be tiny beside a game's bounds.
        centre, spread = results.mean(axis=0), results.std(axis=0).max() + 1e-9
        inputs, results = torch.from_numpy(seen), (results - centre) / spread
        optimizer = torch.optim.Adam(self.network.parameters(), fused=True)
        for epoch in range(settings.epochs):
            returns = results.copy()
            _blend(
                returns,
                forward(self.network, seen),
                following,
                settings.td_lambda if epoch else 1.0,
            )
            targets = torch.from_numpy(returns.astype(np.float32))
            optimizer.param_groups[0]["lr"] = settings.lr * (1 - epoch / settings.epochs)
            for rows in torch.split(torch.randperm(len(inputs)), settings.batch_size):
                optimizer.zero_grad()
                mse_loss(self.network(inputs[rows]), targets[rows]).backward()  # type: ignore[no-untyped-call]
                optimizer.step()
        last: Any = self.network[-1]
        last.weight.data *= spread
        last.bias.data = last.bias.data * spread + torch.from_numpy(centre).float()

    def _watch(
        self, policy: Policy, moves: int, rng: np.random.Generator
    ) -> tuple[Observations, Ints, Floats]:
        """For each position met: its view, the row of its game's next one or -1, and the result."""
        batch = Batch(self.engine, _GAMES_AT_ONCE, rng)
        everyone, latest = np.arange(len(batch)), np.full(len(batch), -1)
        seen = np.zeros((2 * moves + len(batch), self._width), np.float32)
        following, found = np.full(len(seen), -1), 0
        results = np.zeros((len(seen), len(self.engine.game.roles)))

        def decide(games: Ints) -> Ints:
            nonlocal found
            decisions, rows = batch.decisions(games), found + np.arange(len(games))
            seen[rows] = every_view(self.engine, codes_in(self.engine, decisions))
            before = latest[games]
            following[before[before >= 0]] = rows[before >= 0]
            latest[games], found = rows, found + len(games)
            return choose(policy, decisions, rng)

        # Games are dealt anew until there are enough moves. Those in hand then have as many again.
        for _ in turns(batch, decide, pause=lambda games: np.full(len(games), found > 2 * moves)):
            ended = everyone[(batch.movers == OVER) & (latest >= 0)]
            results[latest[ended]], latest[ended] = batch.scaled_outcomes(ended), -1
            if found < moves:
                batch.reset(everyone[batch.movers == OVER])
        _blend(results, results, following, 1.0)
        return seen[: max(found, 1)], following[: max(found, 1)], results[: max(found, 1)]


@compiler()
def _blend(returns: Floats, values: NDArray[Any], following: Ints, share: float) -> None:
    """From each game's end back: `share` of the next return, and the rest of the next value."""
    for row in range(len(returns) - 1, -1, -1):
        after = following[row]
        if after >= 0:
            for player in range(returns.shape[1]):
                ahead = share * returns[after, player] + (1 - share) * values[after, player]
                returns[row, player] = ahead
