"""LLVM's text to machine code, cached on disk, through the llvmlite that Numba brings."""

import hashlib
from contextlib import suppress
from functools import cache

import llvmlite
import numpy as np
from llvmlite import binding as llvm
from numba.core.compiler_lock import global_compiler_lock

from ludometer.storage.array_files import read_arrays, write_arrays
from ludometer.storage.files import cache_folder
from ludometer.support.errors import InputError

_FORMAT = 1


@cache
def address_of_step(text: str) -> int:
    """Where the module's `step` is, for as long as this process lives."""
    with global_compiler_lock:
        machine = _target_machine()
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
        engine.add_object_file(llvm.ObjectFileRef.from_data(_object_code(text, machine)))
        engine.finalize_object()
        _engines.append(engine)
        return int(engine.get_function_address("step"))


_engines: list[object] = []


def _target_machine() -> llvm.TargetMachine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    # As Numba has it, for the same loader.
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(*_host(), opt=2, reloc=relocation, jit=True)


def _host() -> tuple[str, str]:
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def _object_code(text: str, machine: llvm.TargetMachine) -> bytes:
    key = repr((llvmlite.__version__, machine.triple, _host(), text))
    file = cache_folder() / "rules" / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.safetensors"
    with suppress(InputError):
        return read_arrays(file, _FORMAT)[1]["code"].tobytes()
    module = llvm.parse_assembly(text)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    options.loop_vectorization = options.slp_vectorization = options.loop_unrolling = False
    passes = llvm.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)
    code: bytes = machine.emit_object(module)
    with suppress(InputError):  # the cache may be read-only
        write_arrays(file, {"format": _FORMAT}, {"code": np.frombuffer(code, np.uint8)})
    return code
