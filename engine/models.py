"""The trained models in assets/: tables of numbers, and small networks that ONNX Runtime runs."""

import functools
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

MODELS = Path(__file__).parent.parent / "assets" / "models"

Model = dict[str, NDArray[Any]]


class Network:
    """Any number of threads may call one at once. Each call runs on its own thread alone."""

    def __init__(self, graph: bytes) -> None:
        # Left alone, ONNX Runtime reports to its makers. Its older Windows builds heed only the call.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.graph = graph
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def __call__(self, planes: NDArray[Any]) -> NDArray[Any]:
        """From one picture's values to its results, each with three axes."""
        return np.asarray(self._session.run(None, {"planes": planes[None]})[0][0])


@functools.cache
def load_model(name: str) -> Model:
    with np.load(MODELS / f"{name}.npz") as arrays:
        return dict(arrays)


@functools.cache
def load_network(name: str) -> Network:
    return Network((MODELS / f"{name}.onnx").read_bytes())


def save_model(name: str, model: Model) -> None:
    np.savez_compressed(MODELS / f"{name}.npz", allow_pickle=False, **model)
    load_model.cache_clear()


def save_network(name: str, network: Network) -> None:
    (MODELS / f"{name}.onnx").write_bytes(network.graph)
    load_network.cache_clear()
