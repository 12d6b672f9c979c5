"""What `make gpu-check` asks of a GPU, and more, asked of a stand-in for one."""

import runpy
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from ludometer import InputError, load_policy, train
from ludometer.agents.learners import mappo
from ludometer.agents.learners.state import load_state, save_state, save_weights
from ludometer.agents.policies import devices
from ludometer.agents.policies.devices import CPU, as_array, pick_device, upload
from ludometer.agents.policies.files import write_policies
from ludometer.agents.policies.network import NetworkPolicy, input_size, mlp
from ludometer.agents.training import machine
from ludometer.api.train import training_settings
from ludometer.envs import gym_env
from ludometer.support import threads
from support.games import ROOT
from support.stand_in_gpu import stand_in_gpu

check = runpy.run_path(str(ROOT / "benchmarks" / "gpu" / "check.py"))
CASES, prepare, new_stage = check["CASES"], check["prepare"], check["new_stage"]
CENTRAL, CUDA = CASES["PPO, central critic"], torch.device("cuda", 0)
CHECKED = [name for name, case in CASES.items() if case.is_checked]
Reinforce = runpy.run_path(str(ROOT / "examples" / "own_learner.py"))["Reinforce"]


@pytest.fixture(autouse=True)
def gpu(monkeypatch):
    monkeypatch.setitem(new_stage.__globals__, "cpu_share", lambda: 1)
    with stand_in_gpu() as stand_in:
        yield stand_in
        monkeypatch.undo()  # or it would put the stand-in's members back after this has gone


def trained(case, device, **changes):
    run = new_stage(case, device, 1, **check["brief"](case) | changes)
    run.iterate()
    return run


def same_weights(one, other):
    return check["are_equal"](save_weights(one.learner), save_weights(other.learner))


@pytest.mark.medium
@pytest.mark.parametrize("name", CHECKED)
def test_every_learner_resumes(name, tmp_path):
    check["check_resuming"](CASES[name], tmp_path)


@pytest.mark.medium
@pytest.mark.parametrize(
    "name",
    # Each of Bang!'s matches is hundreds of calls of a network, which the stand-in makes slow.
    [pytest.param(name, marks=[pytest.mark.slow] * (name == "bang_gpu")) for name in CHECKED],
)
def test_every_learner_trains_and_reloads(name, tmp_path):
    check["check_training"](CASES[name], tmp_path)


@pytest.mark.medium
@pytest.mark.parametrize("args", [{}, {"critic": "own", "parts": 1, "bfloat16": False}])
def test_imitation_runs_there_and_bangs_actor_is_reloaded(args, tmp_path):
    case, game = replace(CASES["bang_gpu"], args=args), prepare("bang")
    run = trained(case, "cuda", kind="imitation")
    policies = dict.fromkeys(game.game.roles, run.policy)
    write_policies(tmp_path / "policy.safetensors", game, policies)
    check["require_same_play"](game, str(tmp_path))


@pytest.mark.medium
def test_the_table_has_a_line_for_each_learner_and_a_failure_stops_no_other(monkeypatch, capsys):
    monkeypatch.setitem(CASES, "broken", check["Case"]("no such learner"))
    monkeypatch.setitem(CASES, "TD", check["Case"]("td", {"envs": 8}, is_checked=False))
    assert check["main"](["--only=broken", "--only=TD", "--seconds=0"]) == 1
    _, _, broken, timed, _, machine_line = capsys.readouterr().out.splitlines()
    assert broken.startswith("| broken | FAILED |")
    cpu, on_gpu, ratio = (float(x.strip(" ×").replace(",", "")) for x in timed.split("|")[4:7])
    assert ratio == pytest.approx(on_gpu / cpu, abs=0.06)
    assert "a stand-in" in machine_line


class MixesDevices(Reinforce):
    def choices(self, inputs, masks):
        return super().choices(inputs, masks & torch.ones(masks.shape, dtype=torch.bool))


class ReadsWithoutFetching(Reinforce):
    def choices(self, inputs, masks):
        assert masks.numpy().any()
        return super().choices(inputs, masks)


class ForgetsItsOptimiser(Reinforce):
    def state_dict(self):
        return {key: own for key, own in super().state_dict().items() if key != "optimizer"}


@pytest.mark.medium
@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (MixesDevices, "on the same device"),
        (ReadsWithoutFetching, "to numpy"),
        (ForgetsItsOptimiser, "ends with other weights"),
    ],
)
def test_a_fault_planted_in_a_learner_is_caught(learner, message, tmp_path):
    with pytest.raises((InputError, check["CheckFailedError"]), match=message):
        check["check_resuming"](replace(CASES["own_learner.py"], agent=learner), tmp_path)


@pytest.mark.medium
@pytest.mark.parametrize(
    ("name", "fault", "message"),
    [
        ("upload", lambda _, *arrays: upload(CPU, *arrays), "on the same device"),
        ("as_array", torch.Tensor.numpy, "to numpy"),
    ],
)
def test_a_fault_planted_in_our_code_is_caught(name, fault, message, tmp_path, monkeypatch):
    monkeypatch.setattr(mappo, name, fault)
    with pytest.raises((RuntimeError, TypeError), match=message):
        check["check_resuming"](CENTRAL, tmp_path)


@pytest.mark.medium
def test_sums_in_no_fixed_order_would_be_caught(tmp_path, monkeypatch):
    monkeypatch.setitem(new_stage.__globals__, "training_on", lambda _: nullcontext())
    with pytest.raises(check["CheckFailedError"], match="ends with other weights"):
        check["check_resuming"](CENTRAL, tmp_path)


@pytest.mark.medium
@pytest.mark.parametrize(
    "case", [CASES["PPO"], CASES["DQN"], replace(CENTRAL, args=CENTRAL.args | {"draws": 1})]
)
def test_a_move_is_one_pinned_upload_and_changes_no_number(case, gpu):
    # A game for one has no opponent's network to upload for.
    case, counts = replace(case, game="blackjack", small=case.small | {"kind": "response"}), []
    for moves in (4, 7):
        run = trained(case, "cuda", **{"agent.n_steps": moves})
        gpu.uploads.clear()
        with devices.training_on(CUDA):
            run.iterate()
        assert not gpu.uploads["blocking"]
        counts.append(gpu.uploads["pinned"])
    assert counts[1] - counts[0] == 3
    with devices.training_on(CUDA):
        assert same_weights(trained(case, "cuda"), trained(case, "cpu"))


@pytest.mark.medium
def test_bang_learns_the_same_on_any_number_of_cpus_and_keeps_to_its_gpu(monkeypatch):
    monkeypatch.setattr(threads, "_LEAST_BYTES", 1)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)  # so that a second thread learns
    monkeypatch.setattr(torch, "set_num_threads", lambda _: None)
    torch.cuda.set_device(1)
    runs, shares, count_shares = [], [], threads._shares
    monkeypatch.setattr(
        threads, "_shares", lambda *a: shares.append(count_shares(*a)) or shares[-1]
    )
    for cpus in (1, 4):
        monkeypatch.setattr(machine, "cpu_share", lambda cpus=cpus: cpus)
        with devices.training_on(CUDA):
            runs.append(trained(CASES["bang_gpu"], "cuda"))
        assert max(shares) == max(cpus - 1, 1)
    assert same_weights(*runs)
    assert next(runs[0].learner.network.parameters()).device == torch.device("cuda", 1)


def test_arrays_of_any_kind_go_up_together_and_come_back_as_they_were(gpu):
    rng = np.random.default_rng(0)
    arrays = rng.random(3) < 0.5, rng.random((5, 7)).T, np.zeros((0, 2), np.float32), np.arange(99)
    tensors = upload(CUDA, *arrays)
    assert gpu.uploads == {"pinned": 1}
    for array, tensor in zip(arrays, tensors, strict=True):
        assert tensor.is_cuda
        np.testing.assert_array_equal(as_array(tensor), array, strict=True)
    product = tensors[1] * torch.ones((), requires_grad=True)
    tensors[3] += 1
    product.sum().backward()


class Holder:
    def __init__(self, device, **gathered):
        third = torch.full((2,), 1 / 3, dtype=torch.bfloat16, device=device)
        self.state = {"mean": third, "generator": [torch.Generator().get_state()], **gathered}

    def state_dict(self):
        return self.state

    def load_state_dict(self, state):
        self.state = state


@pytest.mark.parametrize("before", [CPU, CUDA])
@pytest.mark.parametrize("after", [CPU, CUDA])
def test_resumed_tensors_return_to_their_device_and_kind(before, after):
    saved, resumed = Holder(before, replay=torch.ones(3, device=before)), Holder(after)
    load_state(resumed, save_state(saved, before), after)
    mean, (generator,), replay = resumed.state.values()
    assert (mean.device, replay.device, generator.device) == (after, after, CPU)
    assert (mean.dtype, mean.tolist()) == (torch.bfloat16, saved.state["mean"].tolist())


class Noise(nn.Module):
    def forward(self, scores):
        return scores + 0 * torch.rand_like(scores)


class Noisy(Reinforce):
    def __init__(self, arena):
        super().__init__(arena)
        self.network.append(Noise())


@pytest.mark.medium
def test_auditing_a_learner_leaves_the_gpus_generator_alone():
    run = trained(replace(CASES["own_learner.py"], agent=Noisy), "cuda")
    before = torch.cuda.get_rng_state(CUDA)
    run._audit.require_weights_suffice()
    assert torch.equal(before, torch.cuda.get_rng_state(CUDA))


class Wide(Reinforce):
    def __init__(self, arena, width):
        super().__init__(arena)
        self.network = mlp([arena.input_size, width, width, arena.num_actions]).to(arena.device)


@pytest.mark.parametrize(("width", "device"), [(64, CPU), (512, CUDA)])
def test_auto_takes_a_gpu_for_large_networks_only_whoever_made_them(width, device):
    game = prepare("blackjack")
    for agent, args in (("ppo", {"hidden": [width, width]}), (Wide, {"width": width})):
        assert machine.training_device(game.engine, training_settings(game, agent, args)) == device


def test_without_a_gpu_auto_is_the_cpu_and_cuda_is_refused(monkeypatch, capsys):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert pick_device("auto", lambda: 10**6) == CPU
    with pytest.raises(InputError, match="no CUDA GPU"):
        pick_device("cuda", int)
    with pytest.raises(SystemExit, match="2"):
        check["main"]([])
    assert "no CUDA GPU" in capsys.readouterr().err


@pytest.fixture
def large_run(tmp_path):
    game = prepare("blackjack2")
    network = mlp([input_size(game.engine), 512, 512, game.game.num_actions])
    policies = dict.fromkeys(game.game.roles, NetworkPolicy(game.game, network, "greedy"))
    write_policies(tmp_path / "policy.safetensors", game, policies)
    return str(tmp_path)


def test_a_gpus_failure_is_not_laid_on_the_policy_file(large_run, gpu, monkeypatch):
    def forked():
        raise RuntimeError("Cannot re-initialize CUDA in forked subprocess")

    gpu.full = True
    with pytest.raises(InputError, match=r"^cannot use the GPU: CUDA out of memory.*device=cpu"):
        load_policy("blackjack2", large_run)
    monkeypatch.setattr(torch.cuda, "current_device", forked)
    with pytest.raises(InputError, match=r"^cannot use the GPU: .* forked subprocess"):
        load_policy("blackjack2", large_run)


@pytest.mark.medium
def test_running_out_of_memory_in_training_names_what_to_lower(gpu, tmp_path):
    def fill(_):
        gpu.full = True

    with pytest.raises(InputError, match=r"the GPU ran out of memory\. Lower agent\.envs"):
        train("blackjack", out=tmp_path, device="cuda", callback=fill, curve={"games": 20})
    assert not torch.are_deterministic_algorithms_enabled()


def test_an_environments_opponents_stay_off_the_gpu_so_that_it_can_be_forked(large_run, gpu):
    gym_env("blackjack2", role="dealer", opponents=large_run).reset(seed=0)
    assert not gpu.uploads
    assert next(load_policy("blackjack2", large_run).network.parameters()).is_cuda
