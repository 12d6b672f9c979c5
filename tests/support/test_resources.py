import os
from types import SimpleNamespace

import psutil
import pytest

from ludometer.support import resources
from ludometer.support.resources import available_memory, usable_cpus

GB = 2**30


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """64 GB and 16 CPUs. Call it with this process's line of control groups, and their files."""
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=64 * GB))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    monkeypatch.setattr(resources, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(resources, "_ALL_GROUPS", tmp_path)
    for name in ("SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU", "SLURM_CPUS_ON_NODE"):
        monkeypatch.delenv(name, raising=False)

    def join(line, files):
        for name, text in {"own": line, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    return join


def test_without_limits_the_machine_is_ours(machine):
    assert (available_memory(), usable_cpus()) == (64 * GB, 16)
    machine("0::/job", {"job/memory.max": "max", "job/cpu.max": "max 100000"})
    assert (available_memory(), usable_cpus()) == (64 * GB, 16)
    machine("1:cpu:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100_000})
    assert usable_cpus() == 16


def test_an_ancestors_limit_counts_and_cached_files_do_not(machine):
    files = {
        "job/step/memory.max": "max",
        "job/memory.max": 8 * GB,
        "job/memory.current": 7 * GB,
        "job/memory.stat": f"anon {2 * GB}\nactive_file {GB}\ninactive_file {4 * GB}",
        "job/cpu.max": "250000 100000",
    }
    machine("0::/job/step", files)
    assert (available_memory(), usable_cpus()) == (6 * GB, 3)


def test_version_1_as_a_container_sees_it(machine):
    files = {
        "memory/memory.limit_in_bytes": 4 * GB,
        "memory/memory.usage_in_bytes": 2 * GB,
        "memory/memory.stat": f"total_active_file 0\ntotal_inactive_file {GB}",
        "cpu,cpuacct/cpu.cfs_quota_us": 50_000,
        "cpu,cpuacct/cpu.cfs_period_us": 100_000,
    }
    machine("4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc", files)
    assert (available_memory(), usable_cpus()) == (3 * GB, 1)


def test_a_limit_with_no_usage_beside_it_counts(machine):
    machine("0::/", {"memory.max": 999})
    assert available_memory() == 0


@pytest.mark.parametrize(
    "variables", [{"MEM_PER_NODE": "8192"}, {"MEM_PER_CPU": "2048", "CPUS_ON_NODE": "4"}]
)
def test_what_a_slurm_job_asked_for_counts(machine, monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    held = psutil.Process().memory_info().rss
    assert available_memory() == pytest.approx(8 * GB - held, rel=0.01)


def test_a_job_that_is_not_bound_to_its_cpus_still_keeps_to_their_number(machine, monkeypatch):
    machine("0::/", {})
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "3")
    assert usable_cpus() == 3
