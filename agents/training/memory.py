"""The memory that a run will need, worked out from its settings before any is taken."""

from typing import NamedTuple

from ludometer.agents.policies.network import count_weights, input_size
from ludometer.agents.training.plan import Stage
from ludometer.agents.training.settings import TrainSettings
from ludometer.engine import Engine
from ludometer.measure.matches import GAMES_AT_ONCE

_BYTES_PER_NUMBER = 4
# A checkpoint is a copy of the learner's state, copied twice more as it is written, while the one
# before it is still held.
_CHECKPOINT_COPIES = 4
# A drawn state is a 64-bit code, which is repeated, settled, sorted and compared.
_NUMBERS_PER_DRAW = 8


class Need(NamedTuple):
    """Bytes for one purpose: while learning, and besides that to save a checkpoint."""

    purpose: str
    keys: str
    working: int
    saving: int = 0


def memory_needs(engine: Engine, settings: TrainSettings, stages: list[Stage]) -> list[Need]:
    """At the run's peak. Of a user's own learner, only the experience is known."""
    agent, hidden = settings.agent, settings.agent.hidden_sizes or ()
    inputs, actions = input_size(engine), engine.game.num_actions

    def need(purpose: str, keys: str, working: int, saved: int = 0) -> Need:
        saving = _CHECKPOINT_COPIES * saved
        return Need(purpose, keys, _BYTES_PER_NUMBER * working, _BYTES_PER_NUMBER * saving)

    # Experience is held twice: as gathered and as shuffled, or as before and after each step.
    row = 2 * (inputs + actions)
    filled = min(agent.replay_rows, max(stage.steps for stage in stages))
    per_iteration = "agent.envs or agent.n_steps"
    kept = per_iteration if agent.replay_rows == agent.steps_per_iteration else "agent.buffer_size"
    needs = [
        need("the replay buffer", kept, row * agent.replay_rows, row * filled),
        need("experience", per_iteration, row * agent.gathered_rows),
        need("draws of chance", "agent.draws", _NUMBERS_PER_DRAW * agent.drawn_states),
    ]
    if hidden:
        weights, trained = count_weights([inputs, *hidden, actions]), agent.trained_networks
        held = trained + agent.target_networks
        # Adam's two moments, the pool, and each earlier stage's weights.
        state = held + 2 * trained + settings.protocol.pool + held * (len(stages) - 1)
        frozen = len(stages) + 1
        # Each layer's output is kept for the backward pass, which needs about as much again.
        learning = agent.minibatch_rows * (inputs + 2 * trained * sum(hidden))
        games = max(agent.envs, min(settings.curve.games, GAMES_AT_ONCE))
        playing = games * (inputs + 2 * max(hidden))
        needs += [
            need("networks", "agent.hidden", (state + trained + frozen) * weights, state * weights),
            need("batches", "agent.batch_size, agent.envs or agent.hidden", max(learning, playing)),
        ]
    return needs
