"""Fitting a run to its machine: the device, the threads, and room in memory."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import torch

from ludometer.agents.learners.custom import untrained_network
from ludometer.agents.policies.devices import pick_device, weight_count
from ludometer.agents.policies.network import count_weights, input_size
from ludometer.agents.training.plan import Stage
from ludometer.agents.training.settings import TrainSettings
from ludometer.engine import Engine
from ludometer.measure.matches import GAMES_AT_ONCE
from ludometer.support.errors import InputError
from ludometer.support.resources import available_memory, capped_by, cpu_share, usable_cpus
from ludometer.support.terminal import notify
from ludometer.support.text import counted

# The estimate is rough, so there is a band around the free memory in which a run is only warned.
_WARN_ABOVE, _REFUSE_ABOVE = 0.75, 1.5
# A core then takes seconds over one minibatch, and a run seems to have stalled.
_WEIGHTS_TOO_SLOW_FOR_A_CPU = 10_000_000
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


@dataclass(frozen=True)
class Machine:
    """What a run uses, as result.json records it."""

    device: str
    threads: int


def training_device(engine: Engine, settings: TrainSettings) -> torch.device:
    """Where the learner's networks go."""

    def weights() -> int:
        if settings.agent.is_audited:  # a user's, whose layers no setting tells
            return weight_count(untrained_network(engine, settings.agent.make))
        return _weights(engine, settings)

    return pick_device(settings.device, weights)


def game_threads(device: torch.device, settings: TrainSettings) -> int:
    """How many threads step the games. Beside a GPU, the job's CPUs have nothing else to do."""
    return _threads(settings) if device.type == "cpu" else cpu_share()


def take_machine(engine: Engine, settings: TrainSettings, stages: list[Stage]) -> Machine:
    """Set PyTorch's threads, and say what the run will use. Refuses one that cannot fit."""
    device, needs = training_device(engine, settings), memory_needs(engine, settings, stages)
    on_gpu = device.type == "cuda"
    name = f"cuda ({torch.cuda.get_device_name(device)})" if on_gpu else "cpu"
    machine = Machine(name, _threads(settings))
    # Checkpoints are put together in the machine's own memory, whatever the device.
    own = {need: need.saving + need.working * (not on_gpu) for need in needs}
    stepping = f", and games stepped on {game_threads(device, settings)}" * on_gpu
    notify(
        f"Device: {name}, with {counted(machine.threads, 'thread')}{stepping}. "
        f"Training needs about {_size(sum(need.working + need.saving for need in needs))}."
    )
    _require_room("memory", own, available_memory())
    if on_gpu:
        working = {need: need.working for need in needs}
        _require_room("GPU memory", working, torch.cuda.mem_get_info(device)[0])
    for warning in _warnings(machine, settings, _weights(engine, settings)):
        notify(f"Warning: {warning}")
    torch.set_num_threads(machine.threads)
    return machine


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


def _weights(engine: Engine, settings: TrainSettings) -> int:
    hidden = settings.agent.hidden_sizes or ()
    return count_weights([input_size(engine), *hidden, engine.game.num_actions])


def _threads(settings: TrainSettings) -> int:
    if settings.threads != "auto":
        return min(settings.threads, usable_cpus())
    # This is how the local launcher tells each job its share of the cores.
    return capped_by("OMP_NUM_THREADS", usable_cpus())


def _require_room(kind: str, sizes: dict[Need, int], free: int) -> None:
    total, largest = sum(sizes.values()), max(sizes, key=sizes.__getitem__)
    problem = (
        f"training needs about {_size(total)} of {kind}, and {_size(free)} is free. "
        f"The largest part is for {largest.purpose}. Lower {largest.keys}."
    )
    if total > _REFUSE_ABOVE * free:
        raise InputError(problem)
    if total > _WARN_ABOVE * free:
        notify(f"Warning: {problem}")


def _warnings(machine: Machine, settings: TrainSettings, weights: int) -> Iterator[str]:
    if settings.threads not in ("auto", machine.threads):
        yield (
            f"threads={settings.threads} is more than the {counted(machine.threads, 'CPU')} that "
            f"this job has, and would stall it. Using {machine.threads}."
        )
    if machine.device == "cpu" and _holds_a_gpu():
        yield (
            "this job holds a GPU, and trains on the CPU. Ask for none with "
            "hydra/launcher=slurm_cpu, or use it with device=cuda."
        )
    if machine.device == "cpu" and weights >= _WEIGHTS_TOO_SLOW_FOR_A_CPU:
        yield f"a network of {weights:,} weights is very slow on a CPU. Lower agent.hidden."


def _holds_a_gpu() -> bool:
    """Whether Slurm has set one aside, which nobody else can then use."""
    # SLURM_JOB_GPUS lists devices, and is missing where Slurm only counts them.
    return os.environ.get("SLURM_GPUS_ON_NODE", "0") != "0"


def _size(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 1):.0f} MB"
