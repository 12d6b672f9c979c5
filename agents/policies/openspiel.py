"""OpenSpiel's own policies, such as those of its CFR solvers, as players of its games."""

from typing import Any

import numpy as np

from ludometer.envs.openspiel import OpenSpielGame
from ludometer.envs.prepared import PreparedGame
from ludometer.game import CHANCE, OVER, State
from ludometer.policy import Decisions, codes_in
from ludometer.support.arrays import Floats
from ludometer.support.errors import InputError
from ludometer.support.user_code import crash

_GAMES_TO_COMPARE, _MOVES_TO_COMPARE = 200, 50


def is_openspiel_policy(player: object) -> bool:
    """Those of its Python and of its C++ have this in common, and no base class."""
    return hasattr(player, "action_probabilities")


class OpenSpielPolicy:
    """It is shown the whole state, and trusted to read only its player's part, as in OpenSpiel."""

    def __init__(self, prepared: PreparedGame, policy: Any) -> None:
        self._prepared, self._policy = prepared, policy
        game = getattr(prepared.game, "declared", prepared.game)
        if not isinstance(game, OpenSpielGame):
            raise InputError(
                f"OpenSpiel's policies play OpenSpiel's games, and not {prepared.identity}. Give "
                'one such as make_game("openspiel", id="kuhn_poker").'
            )
        if game.merges:
            self._require_no_use_of_history(game)

    def __call__(self, decisions: Decisions) -> Floats:
        engine = self._prepared.engine
        states = engine.decode(codes_in(engine, decisions))
        return np.reshape(list(map(self._answer, states)), decisions.masks.shape)

    def _answer(self, state: State) -> Floats:
        answer = np.zeros(self._prepared.game.num_actions)
        try:
            # A search may move in the state that it is given, which engines share.
            for action, chance in self._policy.action_probabilities(state.spiel.clone()).items():
                answer[action] = chance
        except Exception as error:
            raise self._misfit(f"failed: {crash(error)}") from error
        if not answer.any():
            raise self._misfit(f"has no answer after the moves {state.spiel.history()}")
        return answer

    def _misfit(self, problem: str) -> InputError:
        return InputError(
            f"the OpenSpiel policy {problem}. Was it made for {self._prepared.identity}? Where "
            "moves are made at once, make it for `pyspiel.convert_to_turn_based(game)`."
        )

    def _require_no_use_of_history(self, game: OpenSpielGame) -> None:
        """A merged state has one of its histories, and a table may have a row for each of them."""
        rng, answers = np.random.default_rng(0), dict[State, Floats]()
        for _ in range(_GAMES_TO_COMPARE):
            state = game.start()
            for _ in range(_MOVES_TO_COMPARE):
                if (mover := game.mover(state)) == OVER:
                    break
                if mover != CHANCE:
                    answer = self._answer(state)
                    if not np.allclose(answer, answers.setdefault(state, answer)):
                        raise InputError(
                            "this OpenSpiel policy plays one position in several ways, by the "
                            "moves that led to it. To keep those apart, give the game merge=False, "
                            "or +game.merge=false."
                        )
                state = game.step(state, int(rng.choice(state.spiel.legal_actions())))
