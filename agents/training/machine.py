"""Fitting a run to its machine: the device, the threads, and room in memory."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

import torch

from ludometer.agents.policies.devices import pick_device
from ludometer.agents.policies.network import count_weights, input_size
from ludometer.agents.training.memory import Need, memory_needs
from ludometer.agents.training.plan import Stage
from ludometer.agents.training.settings import TrainSettings
from ludometer.engine import Engine
from ludometer.support.errors import InputError
from ludometer.support.resources import available_memory, usable_cpus
from ludometer.support.terminal import notify
from ludometer.support.text import counted

# The estimate is rough, so there is a band around the free memory in which a run is only warned.
_WARN_ABOVE, _REFUSE_ABOVE = 0.75, 1.5
# A core then takes seconds over one minibatch, and a run seems to have stalled.
_WEIGHTS_TOO_SLOW_FOR_A_CPU = 10_000_000


@dataclass(frozen=True)
class Machine:
    """What a run uses, as result.json records it."""

    device: str
    threads: int


def training_device(engine: Engine, settings: TrainSettings) -> torch.device:
    """Where the learner's networks go."""
    return pick_device(settings.device, _weights(engine, settings))


def take_machine(engine: Engine, settings: TrainSettings, stages: list[Stage]) -> Machine:
    """Set PyTorch's threads, and say what the run will use. Refuses one that cannot fit."""
    device, needs = training_device(engine, settings), memory_needs(engine, settings, stages)
    on_gpu = device.type == "cuda"
    name = f"cuda ({torch.cuda.get_device_name(device)})" if on_gpu else "cpu"
    machine = Machine(name, _threads(settings))
    # Checkpoints are put together in the machine's own memory, whatever the device.
    own = {need: need.saving + need.working * (not on_gpu) for need in needs}
    notify(
        f"Device: {name}, with {counted(machine.threads, 'thread')}. "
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


def _weights(engine: Engine, settings: TrainSettings) -> int:
    hidden = settings.agent.hidden_sizes or ()
    return count_weights([input_size(engine), *hidden, engine.game.num_actions])


def _threads(settings: TrainSettings) -> int:
    if settings.threads != "auto":
        return min(settings.threads, usable_cpus())
    # This is how the local launcher tells each job its share of the cores.
    share = os.environ.get("OMP_NUM_THREADS", "")
    return min(int(share), usable_cpus()) if share.isdecimal() and int(share) else usable_cpus()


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
