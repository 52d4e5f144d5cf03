"""Opens onnxruntime sessions on the device that was asked for, and on no other."""

import logging
import os
import sys
from contextlib import redirect_stdout
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Literal, TypeAlias

# Its official builds report usage to Microsoft unless this is set before they start.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime
from onnxruntime.datasets import get_example

from upheld.errors import InputError, ModelError
from upheld.inference.failures import as_model_error
from upheld.settings import Device

Hardware = Literal["cpu", "cuda"]
Session: TypeAlias = onnxruntime.InferenceSession

_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
_FATAL_ONLY = 4

_log = logging.getLogger(__name__)


def choose_hardware(device: Device) -> Hardware:
    """Settle `auto`. Asking for `cuda` where it does not work is an InputError."""
    if device == "cpu":
        return "cpu"
    problem = _cuda_problem()
    if problem and device == "cuda":
        raise InputError(f"The device is cuda, but {problem}")
    if problem and _gpu_build_is_installed():
        _warn_once(problem)
    return "cpu" if problem else "cuda"


def open_session(path: Path, hardware: Hardware, *, optimise: bool = False) -> Session:
    """A session that uses only its caller's thread, so that runs go side by side and no core spins.

    Only a graph from elsewhere needs `optimise`: ours are written in their final form, which makes them quick to load.
    """
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # Errors arrive as exceptions. The log would repeat them.
    options.log_severity_level = _FATAL_ONLY
    # It would keep a plan for each length of input.
    options.enable_mem_pattern = False
    _share_arena()
    options.add_session_config_entry("session.use_env_allocators", "1")
    if not optimise:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        # As written. The default order would first slice and widen the weights of every layer, and hold them all.
        options.execution_order = onnxruntime.ExecutionOrder.PRIORITY_BASED
    session = Session(str(path), options, providers=[_PROVIDERS[hardware]], enable_fallback=False)
    if _PROVIDERS[hardware] not in session.get_providers():
        raise RuntimeError(f"onnxruntime could not start {_PROVIDERS[hardware]}")
    return session


@cache
def _share_arena() -> None:
    """One pool of working memory for all our sessions. Each would otherwise keep its own high-water mark."""
    memory = onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    )
    onnxruntime.create_and_register_allocator(memory, onnxruntime.OrtArenaCfg({}))


def _gpu_build_is_installed() -> bool:
    return any(distributions(name="onnxruntime-gpu"))


@cache
def _warn_once(problem: str) -> None:
    _log.warning("The model runs on the CPU, because %s Set UPHELD_DEVICE=cpu if that is meant.", problem)


@cache
def _cuda_problem() -> str | None:
    if _PROVIDERS["cuda"] not in onnxruntime.get_available_providers():
        if _gpu_build_is_installed():
            return (
                "onnxruntime has overwritten onnxruntime-gpu. Run `pip uninstall onnxruntime`, "
                'then `pip install --force-reinstall "onnxruntime-gpu[cuda,cudnn]"`.'
            )
        return "this build of onnxruntime has no CUDA. Install onnxruntime-gpu in its place, or use the device cpu."
    # The GPU build lists CUDA even on a machine that has no GPU, so only opening a model tells.
    with redirect_stdout(sys.stderr):
        onnxruntime.preload_dlls()
    try:
        with as_model_error("no GPU can be used", "Check the driver, CUDA and cuDNN."):
            open_session(Path(get_example("sigmoid.onnx")), "cuda")
    except ModelError as error:
        return str(error)
    return None
