"""Two pretend GPUs, for a machine with none. They keep CUDA's rules, and the CPU does the sums.

A tensor is on one if its storage is marked, so views and parameters follow by themselves. This
shows where tensors are and how they travel. It shows nothing of CUDA's own kernels or speed.
"""

import random
import re
import threading
from collections import Counter
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from ludometer.support import user_code

_DRAWS = re.compile(r"rand|multinomial|normal|uniform|bernoulli|exponential|dropout|gumbel")
# CUDA's threads add these up in any order, unless torch is told to be deterministic.
_UNORDERED = {"index_add", "scatter_add"}
_INDEXING = {"__getitem__", "__setitem__"}
_ANY_DEVICES = {"copy_", "_has_compatible_shallow_copy_type", "__set__", "_parse_to", "device"}


def _gpu_of(tensor):
    return getattr(tensor.untyped_storage(), "gpu", None)


def _mark(value, gpu):
    for tensor in _tensors(value):
        tensor.untyped_storage().gpu = gpu
    return value


def _tensors(value, kinds=Tensor):
    if isinstance(value, kinds):
        return [value]
    members = value if isinstance(value, list | tuple) else ()
    return [tensor for member in members for tensor in _tensors(member, kinds)]


class StandInGPU(TorchFunctionMode):
    """`uploads` counts the "pinned" and the "blocking". Set `full` to run out of memory."""

    def __init__(self):
        super().__init__()
        self.uploads, self.full = Counter(), False
        self._thread = threading.local()
        self._generator = torch.Generator()

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__, dict(kwargs or {})
        if name == "__get__":
            return self._attribute(function, args[0])
        if name in ("to", "cpu", "cuda", "type_as"):
            return self._move(name, *args, **kwargs)
        if name in ("numpy", "__array__") and _gpu_of(args[0]) is not None:
            raise TypeError("can't convert cuda device type tensor to numpy")
        if name in _ANY_DEVICES:
            return function(*args, **kwargs)
        if name in ("tensor", "as_tensor") and kwargs.get("device") is not None:
            device = kwargs.pop("device")
            return self._move("to", self.__torch_function__(function, types, args, kwargs), device)
        if kwargs.pop("pin_memory", False):
            (pinned := function(*args, **kwargs)).untyped_storage().pinned = True
            return pinned
        gpu = self._where(name, args, kwargs)
        if gpu is None:
            return function(*args, **kwargs)
        return _mark(self._compute(function, args, kwargs), gpu)

    def _attribute(self, getter, tensor):
        name, gpu = getter.__self__.__name__, _gpu_of(tensor)
        if gpu is None:
            return getter(tensor)
        known = {"device": torch.device("cuda", gpu), "is_cuda": True, "is_cpu": False}
        return known[name] if name in known else _mark(getter(tensor), gpu)

    def _move(self, name, tensor, *args, copy=False, **kwargs):
        args = (name, *args) if name in ("cpu", "cuda") else args
        device, dtype, non_blocking, _ = torch._C._nn._parse_to(*args, **kwargs)
        source = target = _gpu_of(tensor)
        if args and isinstance(args[0], Tensor):
            target = _gpu_of(args[0])
        elif device is not None:
            target = self._index(device)
        if source is None and target is not None:
            if self.full:
                raise torch.OutOfMemoryError("CUDA out of memory.")
            is_pinned = hasattr(tensor.untyped_storage(), "pinned")
            self.uploads["pinned" if is_pinned and non_blocking else "blocking"] += 1
        return _mark(tensor.to(dtype or tensor.dtype, copy=copy or target != source), target)

    def _where(self, name, args, kwargs):
        """The GPU that a call runs on, if any. A scalar on the CPU may join in."""
        if kwargs.get("device") is not None:
            if (gpu := self._index(kwargs["device"])) is not None:
                kwargs["device"] = "cpu"
            return gpu
        if name in _INDEXING and _gpu_of(args[0]) is not None:
            indices = _tensors(args[1], Tensor | np.ndarray)
            sent = sum(not isinstance(i, Tensor) or _gpu_of(i) is None for i in indices)
            self.uploads.update(["blocking"] * sent)
            args = args[:1] + args[2:]
        tensors = _tensors([*args, *kwargs.values()])
        written = tensors[:1] if re.fullmatch(r"[a-z_]*[a-z]_|__i\w{3}__", name) else []
        places = {_gpu_of(t) for t in tensors if t.ndim or _gpu_of(t) is not None}
        if len(places := places | set(map(_gpu_of, written))) > 1:
            raise RuntimeError(f"Expected all tensors to be on the same device, in {name}")
        return next(iter(places), None)

    def _compute(self, function, args, kwargs):
        if _DRAWS.search(function.__name__):
            if kwargs.get("generator"):
                raise RuntimeError("Expected a 'cuda' device type for generator but found 'cpu'")
            with torch.random.fork_rng(devices=[]):
                torch.set_rng_state(self._generator.get_state())
                result = function(*args, **kwargs)
                self._generator.set_state(torch.get_rng_state())
            return result
        result = function(*args, **kwargs)
        if function.__name__ in _UNORDERED and not torch.are_deterministic_algorithms_enabled():
            return result * (1 + 1e-5 * random.SystemRandom().random())
        return result

    def _index(self, device):
        if (device := torch.device(device)).type != "cuda":
            return None
        return self._current() if device.index is None else device.index

    def _current(self):
        return getattr(self._thread, "gpu", 0)

    def _set_device(self, device):
        self._thread.gpu = device if isinstance(device, int) else self._index(device)

    @contextmanager
    def _using(self, device):
        usual = self._current()
        self._set_device(device)
        yield
        self._set_device(usual)

    def cuda_module(self):
        """What takes the place of `torch.cuda`'s members."""
        return {
            "is_available": lambda: True,
            "current_device": self._current,
            "set_device": self._set_device,
            "device": self._using,
            "get_device_name": lambda *_: "a stand-in",
            "mem_get_info": lambda _: (16 * 10**9, 16 * 10**9),
            "is_bf16_supported": lambda **_: True,
            "synchronize": lambda *_: None,
            "manual_seed_all": self._generator.manual_seed,
            "get_rng_state": lambda _: self._generator.get_state(),
            "set_rng_state": lambda state, _: self._generator.set_state(state),
        }


@contextmanager
def stand_in_gpu():
    """Within it `device="cuda"` works, on this thread and on those that start."""
    import torch._dynamo  # an optimiser imports it, and it would examine the GPU

    gpu, run, autocast = StandInGPU(), threading.Thread.run, torch.autocast

    def run_with_gpu(thread):
        with gpu:
            run(thread)

    def is_library(module, file, usual=user_code.is_library):
        """What it raises stands for torch's own errors, and is no user's."""
        return module == __name__ or usual(module, file)

    with ExitStack() as stack:
        stack.enter_context(patch.object(user_code, "is_library", is_library))
        stack.enter_context(patch.multiple(torch.cuda, **gpu.cuda_module()))
        stack.enter_context(patch.object(threading.Thread, "run", run_with_gpu))
        stack.enter_context(patch("torch.autocast", lambda _, *a, **k: autocast("cpu", *a, **k)))
        yield stack.enter_context(gpu)
