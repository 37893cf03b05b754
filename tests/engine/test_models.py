import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from engine.field.flattening import LEVELS, ZERO, flatten
from engine.field.vessels import folded
from engine.lab.synthetic import SyntheticEye
from engine.models import load_network
from tests.conftest import ROOT


def test_threads_that_share_a_network_each_get_their_own_result():
    network, images = (
        load_network("vessels"),
        np.random.default_rng(0).integers(256, size=(8, 33, 49, 8), dtype=np.uint8),
    )
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(network, images)), [network(image) for image in images])


def test_onnx_runtime_keeps_no_record_for_its_makers(tmp_path):
    """Its telemetry would leave a device id and a queue of events in the user's folders."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "ORT_"))}
    program = "from engine.models import load_network; load_network('locator')"
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, env=kept | {"HOME": str(tmp_path)}, check=True)
    assert list(tmp_path.iterdir()) == []


def test_an_exported_network_computes_what_was_trained():
    torch = pytest.importorskip("torch", reason="needs the train extra")
    from engine.lab.training.fitting import Trainee
    from engine.lab.training.vessels import LAYERS

    trainee, planes = (
        Trainee(LAYERS, 2, seed=0),
        np.random.default_rng(0).standard_normal((4, 2, 32, 48), np.float32),
    )
    trainee.fit("Test", lambda: (planes,), lambda outputs: (outputs - 1).square().mean(), steps=20, rate=0.01)
    expected = trainee.forward(torch.from_numpy(planes)).detach().numpy()
    np.testing.assert_allclose(trainee.export()(planes[0]), expected[0], atol=1e-4)


def test_eight_bit_arithmetic_keeps_a_networks_results():
    pytest.importorskip("torch", reason="needs the train extra")
    from engine.lab.training.fitting import Trainee
    from engine.lab.training.quantizing import quantized
    from engine.lab.training.vessels import LAYERS

    picture = SyntheticEye(1).photograph(0, 256)
    flattened = flatten(picture, np.full(picture.shape[:2], 255, np.uint8))
    planes, trainee = flattened.planes, Trainee(LAYERS, 2, seed=0)
    trainee.fit(
        "Test", lambda: (planes[None],), lambda outputs: (outputs.std() - 2) ** 2, steps=20, rate=0.01
    )
    exact = trainee.export()(planes).clip(-8, 8)
    levels = quantized(trainee.export(), [planes])(folded(flattened.levels))
    assert exact.std() > 1
    assert np.abs((np.moveaxis(levels, 2, 0) - float(ZERO)) / LEVELS - exact).mean() < 0.15
