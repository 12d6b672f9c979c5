import numba
import pytest

from ludometer.envs.engines import compiled


def double(number):
    return 2 * number


@pytest.fixture
def blocked(tmp_path, monkeypatch):
    """A folder that cannot be made, even by root."""
    (tmp_path / "file").touch()
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    compiled._cache_root.cache_clear()
    yield tmp_path / "file"
    compiled._cache_root.cache_clear()


def test_kernels_go_to_our_own_cache(blocked, tmp_path, monkeypatch):
    monkeypatch.setenv("LUDOMETER_CACHE", str(tmp_path / "scratch"))
    assert compiled.compiler()(double)(2) == 4
    assert list((tmp_path / "scratch").rglob("*double*.nbc"))


def test_with_nowhere_to_write_kernels_are_compiled_and_not_cached(blocked, monkeypatch):
    monkeypatch.setenv("LUDOMETER_CACHE", str(blocked))
    kernel = compiled.compiler()(double)
    assert kernel(2) == 4
    assert kernel.stats.cache_path is None


def test_each_kind_of_cpu_has_a_folder_of_its_own(blocked, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "shared"))
    here = compiled.compiler()(double).stats.cache_path
    compiled._cache_root.cache_clear()
    monkeypatch.setattr(numba.config, "CPU_NAME", "another")
    assert compiled.compiler()(double).stats.cache_path != here
