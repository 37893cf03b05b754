from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.network.inference import Layer, Network

LAYERS = (Layer(32, side=8, stride=4), Layer(16), Layer(32, stride=2), Layer(16, side=1, joins=1), Layer(16))
SIDE = 64


def random_model(channels):
    random, model = np.random.default_rng(0), {}
    for i, layer in enumerate(LAYERS):
        model[f"weights{i}"] = 0.1 * random.standard_normal(
            (layer.channels, channels, layer.side, layer.side)
        )
        model[f"bias{i}"] = random.standard_normal(layer.channels)
        channels = layer.channels
    return model


def plain_forward(model, values):
    outputs = []
    for i, layer in enumerate(LAYERS):
        margin = (layer.side - layer.stride + 1) // 2
        padded = np.pad(values, [(margin, margin), (margin, margin), (0, 0)])
        windows = sliding_window_view(padded, (layer.side,) * 2, (0, 1))[:: layer.stride, :: layer.stride]
        values = np.einsum("yxcij,ocij->yxo", windows, model[f"weights{i}"]) + model[f"bias{i}"]
        if i < len(LAYERS) - 1:
            values = values.clip(0)
        if layer.joins is not None:
            values = values.repeat(2, 0).repeat(2, 1) + outputs[layer.joins]
        outputs.append(values)
    return values


def test_threads_that_share_a_network_each_get_the_plain_convolution_of_their_image():
    model = random_model(channels=3)
    images = np.random.default_rng(1).standard_normal((12, SIDE, SIDE, 3), np.float32)
    network = Network(LAYERS, model, SIDE)
    with ThreadPoolExecutor(4) as pool:
        outputs = list(pool.map(lambda image: network(image).copy(), images))
    np.testing.assert_allclose(outputs, [plain_forward(model, image) for image in images], atol=1e-3)
