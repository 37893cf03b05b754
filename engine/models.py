"""The trained models in assets/."""

import functools
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

MODELS = Path(__file__).parent.parent / "assets" / "models"

Model = dict[str, NDArray[Any]]


@functools.cache
def load_model(name: str) -> Model:
    with np.load(MODELS / f"{name}.npz") as arrays:
        return dict(arrays)


def save_model(name: str, model: Model) -> None:
    MODELS.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(MODELS / f"{name}.npz", allow_pickle=False, **model)
    load_model.cache_clear()
