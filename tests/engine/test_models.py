import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from engine.models import load_network
from tests.conftest import ROOT


def test_threads_that_share_a_network_each_get_their_own_result():
    network, images = (
        load_network("vessels"),
        np.random.default_rng(0).standard_normal((8, 2, 64, 96), np.float32),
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
